package dev.filbert.cli;

import dev.filbert.JobFailedException;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Set;

/** Words a run's failure: what went wrong, why, and the user's own lines that led there. */
final class FailureText {
  private static final int MAX_FRAMES = 5;

  /** The messages of these stand by themselves; the class would add nothing. */
  private static final Set<String> SELF_EXPLAINING =
      Set.of(JobFailedException.class.getName(), IllegalArgumentException.class.getName());

  private FailureText() {}

  /** Takes an error as the HTTP API reports it. */
  static String of(JsonObject error) {
    var text = new StringBuilder(headline(error));
    List<JsonObject> frames = userFrames(error);
    for (JsonObject cause : Documents.objects(error, "causes")) {
      if (text.indexOf(cause.getString("message")) < 0) {
        text.append("\nCaused by: ").append(headline(cause));
      }
      if (!userFrames(cause).isEmpty()) {
        frames = userFrames(cause);
      }
    }
    if (frames.size() > 1 || (frames.size() == 1 && text.indexOf(place(frames.get(0))) < 0)) {
      for (JsonObject frame : frames) {
        String method = frame.getString("class") + "." + frame.getString("method");
        text.append("\n    at ").append(method).append('(').append(place(frame)).append(')');
      }
    }
    return text.toString();
  }

  private static String place(JsonObject frame) {
    return frame.getString("file", "unknown file") + ":" + frame.getValue("line", "?");
  }

  private static String headline(JsonObject thrown) {
    String type = thrown.getString("class", "");
    String message = thrown.getString("message");
    return type.isEmpty() || SELF_EXPLAINING.contains(type) || message.equals(type)
        ? message
        : type + ": " + message;
  }

  private static List<JsonObject> userFrames(JsonObject thrown) {
    return Documents.objects(thrown, "frames").stream()
        .filter(frame -> frame.getBoolean("user"))
        .limit(MAX_FRAMES)
        .toList();
  }
}
