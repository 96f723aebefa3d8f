package dev.filbert.host;

import dev.filbert.Parameter;
import dev.filbert.host.program.Masks;
import dev.filbert.host.program.ResultJson;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run was asked to do: all that it takes to execute it again, and none of the user's
 * classes.
 *
 * @param program the name to find it by; null if only its Java caller has it
 * @param secrets the arguments that are declared secret
 * @param timeout in milliseconds; 0 for none
 */
public record Ticket(
    @Nullable String program,
    @Nullable Upload upload,
    @Nullable String pool,
    JsonObject args,
    List<String> secrets,
    boolean resumable,
    int retries,
    long timeout,
    @Nullable String watchToken,
    @Nullable String key,
    @Nullable String fingerprint) {

  /**
   * Code that came over HTTP.
   *
   * @param digest of the file that was sent
   * @param jar where it was when the run was submitted
   */
  public record Upload(String id, String digest, String jar) {}

  /** That of a run without a program. */
  public static final Ticket NONE =
      new Ticket(null, null, null, new JsonObject(), List.of(), false, 0, 0, null, null, null);

  /** That of a submission from Java, {@code byName} or with the program itself. */
  public static Ticket of(Submission submission, boolean byName) {
    List<String> secrets = new ArrayList<>();
    for (Parameter parameter : submission.program().parameters()) {
      if (parameter.isSecret()) {
        secrets.add(parameter.name());
      }
    }
    boolean resumable = byName && submission.program().resumable();
    JsonObject args = submission.args().copy();
    return new Ticket(
        byName ? submission.name() : null,
        null,
        submission.options().getPool(),
        args,
        secrets,
        resumable,
        0,
        0,
        null,
        null,
        null);
  }

  public static Ticket decode(String text) {
    JsonObject json = new JsonObject(text);
    JsonObject upload = json.getJsonObject("upload");
    return new Ticket(
        json.getString("program"),
        upload == null
            ? null
            : new Upload(
                upload.getString("id"), upload.getString("digest"), upload.getString("jar")),
        json.getString("pool"),
        json.getJsonObject("args"),
        json.getJsonArray("secrets", new JsonArray()).stream().map(String.class::cast).toList(),
        json.getBoolean("resumable"),
        json.getInteger("retries"),
        json.getLong("timeout"),
        json.getString("watchToken"),
        json.getString("key"),
        json.getString("fingerprint"));
  }

  public String encode() {
    return ResultJson.encode(this);
  }

  public Masks masks() {
    return new Masks(args, secrets);
  }

  @Override
  public String toString() {
    return "Ticket";
  }
}
