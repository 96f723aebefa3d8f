package dev.filbert.log;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A run's first lines and its last, each within half of a limit. It is for one thread. */
public final class RunLog {
  private static final int PAGE_WEIGHT = 2 << 20;

  /** What a copy lacks. It can drop the lines between the head's end and the tail's start. */
  public record News(List<LogLine> lines, long headEnd, long tailStart) {}

  private final long half;
  private final List<LogLine> head = new ArrayList<>(0);
  private final Deque<LogLine> tail = new ArrayDeque<>(0);
  private long headWeight;
  private long tailWeight;
  private long seq;
  private long restored;

  public RunLog(long limit) {
    half = limit / 2;
  }

  /** That of the last line. */
  public long seq() {
    return seq;
  }

  /** The last line that came from an earlier log. */
  public long restored() {
    return restored;
  }

  public long weight() {
    return headWeight + tailWeight;
  }

  /** Adds a {@link Capture}'s batch, with its text as {@code mask} gives it. */
  public void append(List<LogLine> batch, UnaryOperator<String> mask) {
    long before = seq;
    for (LogLine line : half == 0 ? List.<LogLine>of() : batch) {
      add(
          new LogLine(
              before + line.seq(),
              line.time(),
              line.source(),
              line.stream(),
              mask.apply(line.text())));
    }
  }

  /** Takes in the lines of an earlier log of the same run. */
  public RunLog restore(List<LogLine> lines) {
    lines.stream().filter(line -> line.seq() > seq).forEach(this::add);
    restored = seq;
    return this;
  }

  public News after(long cursor) {
    return new News(
        cursor >= seq
            ? List.of()
            : Stream.concat(head.stream(), tail.stream())
                .filter(line -> line.seq() > cursor)
                .toList(),
        head.isEmpty() ? 0 : head.get(head.size() - 1).seq(),
        tail.isEmpty() ? 0 : tail.getFirst().seq());
  }

  /** The reply to a reader who has seen the lines up to a cursor. */
  public JsonObject page(long cursor) {
    JsonArray lines = new JsonArray();
    long weight = 0;
    long last = cursor;
    for (LogLine line : after(cursor).lines()) {
      weight += line.weight();
      if (weight > PAGE_WEIGHT) {
        break;
      }
      lines.add(toJson(line));
      last = line.seq();
    }
    long dropped = seq - head.size() - tail.size();
    return JsonObject.of("lines", lines, "seq", last, "more", last < seq, "dropped", dropped);
  }

  public static JsonObject toJson(LogLine line) {
    return JsonObject.of(
        "seq",
        line.seq(),
        "time",
        line.time(),
        "source",
        line.source(),
        "stream",
        line.stream(),
        "text",
        line.text());
  }

  public static LogLine fromJson(JsonObject json) {
    return new LogLine(
        json.getLong("seq"),
        json.getLong("time"),
        json.getString("source"),
        json.getString("stream"),
        json.getString("text"));
  }

  private void add(LogLine line) {
    seq = line.seq();
    if (tail.isEmpty() && headWeight + line.weight() <= half) {
      head.add(line);
      headWeight += line.weight();
      return;
    }
    tail.add(line);
    for (tailWeight += line.weight(); tailWeight > half && tail.size() > 1; ) {
      tailWeight -= tail.remove().weight();
    }
  }
}
