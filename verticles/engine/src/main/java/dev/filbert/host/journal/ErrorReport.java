package dev.filbert.host.journal;

import dev.filbert.plan.UserFrames;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An exception and its causes as bounded text, which keeps no class of the user's alive. */
public final class ErrorReport {
  private static final int MAX_CAUSES = 8;
  private static final int MAX_FRAMES = 64;

  private record Frame(
      String type, String method, @Nullable String file, int line, boolean isUsers) {
    Frame(StackTraceElement at, boolean isUsers) {
      this(at.getClassName(), at.getMethodName(), at.getFileName(), at.getLineNumber(), isUsers);
    }
  }

  private record Thrown(String type, String message, List<Frame> frames) {}

  private final List<Thrown> chain = new ArrayList<>();

  public ErrorReport(Throwable failure) {
    for (Throwable t = failure; t != null && chain.size() <= MAX_CAUSES; t = t.getCause()) {
      StackTraceElement[] stack = t.getStackTrace();
      Predicate<StackTraceElement> users = UserFrames.usersIn(stack);
      List<Frame> frames = new ArrayList<>();
      for (int i = 0; i < stack.length && frames.size() < 2 * MAX_FRAMES; i++) {
        boolean isUsers = users.test(stack[i]);
        // A library's frames may be so many that the user's come after all that are kept.
        if (i < MAX_FRAMES || isUsers) {
          frames.add(new Frame(stack[i], isUsers));
        }
      }
      chain.add(new Thrown(t.getClass().getName(), messageOf(t, Clip.DETAIL), frames));
    }
  }

  static String messageOf(Throwable failure, Clip clip) {
    return clip.of(Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getName()));
  }

  static JsonObject brief(String type, String message) {
    return new JsonObject()
        .put("class", Clip.NAME.of(type))
        .put("message", Clip.REASON.of(message));
  }

  /** The class and the start of the message, for events and listings. */
  JsonObject brief() {
    return brief(chain.get(0).type, chain.get(0).message);
  }

  public JsonObject full() {
    JsonArray causes = new JsonArray();
    chain.stream().skip(1).forEach(cause -> causes.add(json(cause)));
    JsonObject json = json(chain.get(0)).put("causes", causes);
    // The deepest cause comes last, and its line is the one to look at.
    for (Thrown thrown : chain) {
      thrown.frames.stream()
          .filter(Frame::isUsers)
          .findFirst()
          .ifPresent(frame -> json.put("userFrame", json(frame)));
    }
    return json;
  }

  long bytes() {
    return chain.stream().mapToLong(t -> 2L * t.message.length() + 64L * t.frames.size()).sum();
  }

  private static JsonObject json(Thrown thrown) {
    JsonArray frames = new JsonArray();
    thrown.frames.forEach(frame -> frames.add(json(frame)));
    return new JsonObject()
        .put("class", thrown.type)
        .put("message", thrown.message)
        .put("frames", frames);
  }

  private static JsonObject json(Frame frame) {
    return new JsonFields()
        .put("class", frame.type)
        .put("method", frame.method)
        .put("file", frame.file)
        .put("line", frame.line > 0 ? frame.line : null)
        .put("user", frame.isUsers)
        .json();
  }
}
