package dev.filbert.host.bus;

import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.cluster.Secrets;
import dev.filbert.code.CodeDigest;
import dev.filbert.host.HostedRun;
import dev.filbert.host.RunHost;
import dev.filbert.host.Submission;
import dev.filbert.host.Ticket;
import dev.filbert.host.program.ResultJson;
import dev.filbert.id.RunId;
import io.vertx.core.Future;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts programs on this result getter, once for each idempotency key in the whole cluster. */
final class Admission {

  /** A key is claimed just before its run exists, so a repeat may have to look twice. */
  private static final int LOOKS = 50;

  private static final long LOOK_MILLIS = 100;

  private static final int MAX_RETRIES = 100;

  /** Large arguments, as JSON, of all unfinished runs. Parsed, they take several times as much. */
  private static final long MAX_ARGUMENTS = Runtime.getRuntime().maxMemory() / 64;

  private static final int SMALL_ARGUMENTS = 4096;

  /** The reply, and the run if this request is the one that started it. */
  record Admitted(JsonObject reply, Optional<Run> started) {}

  private final RunHost host;
  private final Registry registry;
  private final Peers peers;
  private final Archivist archivist;
  private final Function<Request, Future<JsonObject>> getRun;
  private int claiming;
  private long arguments;

  Admission(
      RunHost host,
      Registry registry,
      Peers peers,
      Archivist archivist,
      Function<Request, Future<JsonObject>> getRun) {
    this.host = host;
    this.registry = registry;
    this.peers = peers;
    this.archivist = archivist;
    this.getRun = getRun;
  }

  /** Refuses a misspelt field of a submission. */
  static void checkFields(Request request) {
    request.allowOnly(
        List.of("program", "upload", "args", "pool", "idempotencyKey", "retries", "timeout"));
  }

  /** What is kept under an idempotency key. */
  static JsonObject claim(String run, @Nullable Ticket ticket) {
    JsonObject claim = JsonObject.of("id", run);
    return ticket == null
        ? claim
        : claim.put("watchToken", ticket.watchToken()).put("fingerprint", ticket.fingerprint());
  }

  Future<Admitted> admit(
      String name,
      Program program,
      RunOptions options,
      Request request,
      Ticket.@Nullable Upload upload) {
    Submission submission =
        Submission.named(
            name, program, request.object("args"), options.setPool(request.name("pool")));
    String given = request.name("idempotencyKey");
    String key = given == null ? null : digest(given);
    String fingerprint =
        key == null ? "" : fingerprint(name, request, upload == null ? "" : upload.digest());
    Ticket plain = Ticket.of(submission, true);
    Ticket ticket =
        new Ticket(
            name,
            upload,
            plain.pool(),
            plain.args(),
            plain.secrets(),
            plain.resumable(),
            request.count("retries", 0, 0, MAX_RETRIES),
            request.timeoutMillis(),
            Secrets.generate(),
            key,
            fingerprint);
    if (key == null) {
      if (!host.hasRoom(claiming)) {
        throw queueFull();
      }
      return start(host.nextId(), submission, ticket);
    }
    // Stores keep a key for longer than the registry, which settles races and speaks for the
    // absent.
    return peers
        .findClaim(key)
        .compose(
            stored ->
                stored.isPresent()
                    ? repeat(key, stored.get(), fingerprint, LOOKS)
                    : claimAndStart(key, fingerprint, submission, ticket));
  }

  private Future<Admitted> claimAndStart(
      String key, String fingerprint, Submission submission, Ticket ticket) {
    if (!host.hasRoom(claiming)) {
      return registry
          .claimOf(key)
          .compose(held -> repeat(key, held.orElseThrow(this::queueFull), fingerprint, LOOKS));
    }
    RunId id = host.nextId();
    claiming++;
    return registry
        .claim(key, claim(id.value(), ticket))
        .andThen(claimed -> claiming--)
        .compose(
            held ->
                held.isPresent()
                    ? repeat(key, held.get(), fingerprint, LOOKS)
                    : start(id, submission, ticket)
                        .recover(failure -> afterRefusal(key, fingerprint, failure)));
  }

  /** A host of another cluster that shares the store may have been faster. */
  private Future<Admitted> afterRefusal(String key, String fingerprint, Throwable failure) {
    return registry
        .release(key)
        .transform(
            released ->
                failure instanceof Unreachable
                    ? peers.findClaim(key)
                    : Future.failedFuture(failure))
        .compose(held -> repeat(key, held.orElseThrow(Unreachable::new), fingerprint, LOOKS));
  }

  /** The reply for a key whose run outlived every node that had its program. */
  Future<JsonObject> recall(String name, Request request, Refusal otherwise) {
    String given = request.name("idempotencyKey");
    if (given == null) {
      return Future.failedFuture(otherwise);
    }
    String key = digest(given);
    return peers
        .findClaim(key)
        .compose(
            stored -> stored.isPresent() ? Future.succeededFuture(stored) : registry.claimOf(key))
        .compose(
            held ->
                repeat(
                    key, held.orElseThrow(() -> otherwise), fingerprint(name, request, ""), LOOKS))
        .map(Admitted::reply);
  }

  private static String fingerprint(String name, Request request, String code) {
    return digest(
        ResultJson.encode(
            Arrays.asList(name, code, request.name("pool"), canonical(request.object("args")))));
  }

  private Refusal queueFull() {
    return new Refusal(429, host.whyNoRoom());
  }

  private Future<Admitted> start(RunId id, Submission submission, Ticket ticket) {
    int size = ResultJson.encode(ticket.args()).length();
    if (size > SMALL_ARGUMENTS && arguments > MAX_ARGUMENTS) {
      return Future.failedFuture(
          new Refusal(429, "The queue has no room for arguments this large. Try again later."));
    }
    Future<Run> stored = host.submit(id, submission, ticket);
    if (size > SMALL_ARGUMENTS) {
      arguments += size;
      stored.compose(Run::result).onComplete(ended -> arguments -= size);
    }
    HostedRun hosted = host.find(id.value()).orElse(null);
    if (hosted == null) {
      return Future.failedFuture(stored.cause());
    }
    JsonObject reply = reply(id.value(), hosted.journal().state().label(), ticket.watchToken());
    return stored.compose(
        run -> archivist.secure(hosted).map(new Admitted(reply, Optional.of(run))));
  }

  private static JsonObject reply(String id, String state, @Nullable String watchToken) {
    return JsonObject.of("id", id, "state", state, "watchToken", watchToken);
  }

  private Future<Admitted> repeat(String key, JsonObject claim, String fingerprint, int looks) {
    String id = claim.getString("id");
    if (!claim.getString("fingerprint", fingerprint).equals(fingerprint)) {
      throw new Refusal(
          409,
          "This idempotencyKey started run " + id + " with another program, pool or arguments.");
    }
    return getRun
        .apply(new Request(JsonObject.of("id", id)))
        .map(run -> reply(id, run.getString("state"), claim.getString("watchToken")))
        .map(reply -> new Admitted(reply, Optional.empty()))
        .recover(
            failure -> {
              if (!(failure instanceof Refusal refusal) || refusal.status() != 404) {
                return Future.failedFuture(failure);
              } else if (looks > 1) {
                return registry
                    .context()
                    .owner()
                    .timer(LOOK_MILLIS)
                    .compose(later -> repeat(key, claim, fingerprint, looks - 1));
              }
              return registry
                  .claimOf(key)
                  .compose(
                      held ->
                          held.equals(Optional.of(claim))
                              ? registry.release(key)
                              : Future.succeededFuture())
                  .compose(
                      released ->
                          Future.failedFuture(
                              new Refusal(
                                  503,
                                  "The node that took this idempotencyKey left no run. Try"
                                      + " again.")));
            });
  }

  /** Neither the order of an object's fields nor a number's spelling is part of what was asked. */
  private static @Nullable Object canonical(@Nullable Object value) {
    if (value instanceof JsonObject object) {
      Map<String, Object> fields = new TreeMap<>();
      object.forEach(field -> fields.put(field.getKey(), canonical(field.getValue())));
      return fields;
    } else if (value instanceof Double number && Double.isFinite(number)) {
      return new BigDecimal(BigDecimal.valueOf(number).stripTrailingZeros().toPlainString());
    }
    return value instanceof JsonArray array
        ? array.stream().map(Admission::canonical).toList()
        : value;
  }

  static String digest(String text) {
    return CodeDigest.sha256(text.getBytes(StandardCharsets.UTF_8));
  }
}
