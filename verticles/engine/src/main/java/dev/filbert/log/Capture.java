package dev.filbert.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.concurrent.Contexts;
import dev.filbert.text.Passwords;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one program or attempt prints, as lines that are handed over in batches. A writer never
 * waits: beyond the run's allowance, only the last few lines of a batch are kept. Thread-safe.
 */
public final class Capture {
  static final int MAX_LINE = 4 << 10;
  static final int LAST_LINES = 8 << 10;

  /** A cut line loses this much more of its last word, which may be the start of a secret. */
  private static final int CUT_WORD = 1 << 10;

  private static final long FLUSH_MILLIS = 100;
  private static final ThreadLocal<@Nullable Capture> OF_THREAD = new ThreadLocal<>();
  private static volatile boolean installed;

  private final Context home;
  private final String source;
  private final LogAllowance allowance;
  private final Consumer<List<LogLine>> receiver;
  private final Map<String, ByteArrayOutputStream> unfinished = new LinkedHashMap<>();
  private final List<LogLine> allowed = new ArrayList<>();
  private final Queue<LogLine> last = new ArrayDeque<>();
  private int lastWeight;
  private long count;
  private boolean overdrawn;

  /** The {@code receiver} is called on {@code home}. Each batch is numbered from 1. */
  Capture(Context home, String source, LogAllowance allowance, Consumer<List<LogLine>> receiver) {
    this.home = home;
    this.source = source;
    this.allowance = allowance;
    this.receiver = receiver;
  }

  /** Takes over this process's output. Only a node does; without it, nothing is captured. */
  public static void install() {
    System.setOut(tap("out", System.out));
    System.setErr(tap("err", System.err));
    installed = true;
  }

  /** Captures what this thread prints until {@link #end}, if output is captured at all. */
  public static @Nullable Capture begin(
      Context home,
      Supplier<String> source,
      LogAllowance allowance,
      Consumer<List<LogLine>> receiver) {
    if (!installed) {
      return null;
    }
    var capture = new Capture(home, source.get(), allowance, receiver);
    OF_THREAD.set(capture);
    return capture;
  }

  /** Has what the context's callbacks print go where this thread's output does. */
  public static void extendTo(Context context) {
    Capture capture = OF_THREAD.get();
    if (capture != null) {
      context.put(Capture.class, capture);
    }
  }

  /** That of the program or attempt which this thread is working for. */
  public static @Nullable Capture current() {
    Capture own = OF_THREAD.get();
    Context context = own == null && installed ? Vertx.currentContext() : null;
    return context == null ? own : context.get(Capture.class);
  }

  /** Tells whether it is within the allowance, and so may be shown in the node's own output too. */
  public synchronized boolean write(String stream, byte[] bytes, int offset, int length) {
    var line = unfinished.computeIfAbsent(stream, name -> new ByteArrayOutputStream());
    for (int from = offset, end = offset + length; from < end; ) {
      int to = from;
      while (to < end && bytes[to] != '\n') {
        to++;
      }
      overdrawn = overdrawn || !allowance.take(to - from + (to < end ? LogLine.OVERHEAD : 0));
      line.write(bytes, from, Math.min(to - from, MAX_LINE + 1 - line.size()));
      if (to < end) {
        finish(stream, line);
      }
      from = to + 1;
    }
    return !overdrawn;
  }

  /** For the thread that began it. Tells whether there are lines to {@link #flush}. */
  public synchronized boolean end() {
    OF_THREAD.remove();
    unfinished.forEach(
        (stream, line) -> {
          if (line.size() > 0) {
            finish(stream, line);
          }
        });
    return count > 0;
  }

  /** Hands over the lines now. For the home context. */
  public void flush() {
    List<LogLine> batch;
    synchronized (this) {
      batch = new ArrayList<>(allowed);
      batch.addAll(last);
      allowed.clear();
      last.clear();
      lastWeight = 0;
      count = 0;
      overdrawn = false;
    }
    if (!batch.isEmpty()) {
      receiver.accept(batch);
    }
  }

  private void finish(String stream, ByteArrayOutputStream bytes) {
    var line = new LogLine(++count, System.currentTimeMillis(), source, stream, textOf(bytes));
    bytes.reset();
    if (!overdrawn) {
      allowed.add(line);
    } else {
      last.add(line);
      for (lastWeight += line.weight(); lastWeight > LAST_LINES && last.size() > 1; ) {
        lastWeight -= last.remove().weight();
      }
    }
    if (count == 1) {
      Contexts.post(home, () -> home.owner().setTimer(FLUSH_MILLIS, due -> flush()));
    }
  }

  private static String textOf(ByteArrayOutputStream bytes) {
    String text = bytes.toString(UTF_8);
    if (bytes.size() > MAX_LINE) {
      text =
          text.substring(0, Math.max(text.lastIndexOf(' '), text.length() - CUT_WORD)) + " [cut]";
    }
    return Passwords.hide(text.stripTrailing(), password -> {});
  }

  /** A {@code PrintStream} passes on each call's bytes at once, on the thread that made it. */
  private static PrintStream tap(String stream, PrintStream node) {
    OutputStream tapped =
        new OutputStream() {
          @Override
          public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
          }

          @Override
          public void write(byte[] bytes, int offset, int length) {
            Capture capture = current();
            if (capture == null || capture.write(stream, bytes, offset, length)) {
              node.write(bytes, offset, length);
            }
          }
        };
    return new PrintStream(tapped, true, UTF_8);
  }
}
