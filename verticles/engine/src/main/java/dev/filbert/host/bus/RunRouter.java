package dev.filbert.host.bus;

import static java.util.Objects.requireNonNull;

import dev.filbert.concurrent.Callers;
import dev.filbert.host.HostedRun;
import dev.filbert.host.RunHost;
import dev.filbert.host.journal.RunState;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes a request about one run to whoever can answer it: the host that has it in memory, else a
 * host with its store, else the registry.
 */
record RunRouter(
    Context context,
    RunHost host,
    OwnRuns own,
    Peers peers,
    Orphans orphans,
    History history,
    Revival revival,
    @Nullable Custodian custodian) {

  /** How long a host that does not answer has to recover, or to be declared lost. */
  private static final long PATIENCE_MILLIS = 5_000;

  /** After this, the store is asked again whether a silent owner still has the run. */
  private static final Duration OWNER_PATIENCE = Duration.ofMillis(2 * OwnRuns.MAX_WAIT_MILLIS);

  private static final long RETRY_MILLIS = 200;

  /** Less JSON than this is parsed faster than it is handed to another thread. */
  private static final int SMALL_RESULT = 16_384;

  Future<JsonObject> route(Operation operation, Request request) {
    if (operation == Operation.LOGS && request.name("watchToken") != null) {
      throw new Refusal(401, "A watch token does not read a run's log.");
    }
    Future<JsonObject> reply =
        operation == Operation.RESULT ? result(request) : find(operation, request);
    if (request.name("watchToken") == null) {
      return reply;
    }
    // A wrong token must not learn which runs exist. The body of a 404 for a stage is for a right
    // one.
    return reply.recover(
        failure -> {
          if (failure instanceof Refusal refusal
              && refusal.detail().equals(Refusal.noRun(request.id()).detail())) {
            request.requireWatchToken(null);
          }
          return Future.failedFuture(failure);
        });
  }

  private Future<JsonObject> result(Request request) {
    boolean asText = request.flag("asText", false);
    Promise<JsonObject> settled = Promise.promise();
    pollResult(request, System.currentTimeMillis() + request.waitMillis(), settled);
    return settled
        .future()
        .compose(
            reply -> {
              String json = reply.getString("json");
              if (json == null || asText) {
                return Future.succeededFuture(reply);
              }
              return json.length() < SMALL_RESULT
                  ? Future.succeededFuture(parsed(json))
                  : revival.pool().call(context, () -> parsed(json));
            });
  }

  private static JsonObject parsed(String result) {
    return new JsonObject().put("result", Json.decodeValue(result));
  }

  private void pollResult(Request request, long deadline, Promise<JsonObject> settled) {
    long left = Math.max(0, deadline - System.currentTimeMillis());
    find(Operation.RESULT, request.with("wait", left + "ms"))
        .onComplete(
            reply -> {
              if (reply.succeeded()
                  && !reply.result().containsKey("json")
                  && System.currentTimeMillis() < deadline) {
                pollResult(request, deadline, settled);
              } else {
                settled.handle(reply);
              }
            });
  }

  private Future<JsonObject> find(Operation operation, Request request) {
    return find(operation, request, System.currentTimeMillis() + PATIENCE_MILLIS);
  }

  private Future<JsonObject> find(Operation operation, Request request, long deadline) {
    String run = request.id();
    boolean isHere = RunHost.shareStore(run, host.id());
    String keeper = peers.keeperOf(run).orElse(RunHost.hostOf(run));
    // The registry's record introduces a host that this one has not heard of.
    boolean wasKnown = isHere || peers.knows(keeper);
    return Future.succeededFuture()
        .compose(now -> isHere ? serveHere(operation, request) : ask(keeper, operation, request))
        .recover(
            failure ->
                !(failure instanceof Unreachable) || System.currentTimeMillis() > deadline
                    ? Future.failedFuture(failure)
                    : context
                        .owner()
                        .timer(wasKnown ? RETRY_MILLIS : RETRY_MILLIS / 10)
                        .compose(later -> find(operation, request, deadline)));
  }

  private Future<JsonObject> ask(String keeper, Operation operation, Request request) {
    return peers
        .call(keeper, operation, request)
        .recover(
            failure ->
                !(failure instanceof Unreachable)
                    ? Future.failedFuture(failure)
                    : orphans
                        .find(request.id())
                        .compose(
                            found -> {
                              if (found.isPresent()) {
                                return found.get().serve(operation, request);
                              }
                              return Future.failedFuture(
                                  mayExist(request.id()) ? failure : Refusal.noRun(request.id()));
                            }));
  }

  private boolean mayExist(String run) {
    return peers.keeperOf(run).isPresent() || peers.expectsCompany() || orphans.knows(run);
  }

  /** Serves a run of this host or its store. After {@link Unreachable}, asking again may help. */
  Future<JsonObject> serveHere(Operation operation, Request request) {
    Optional<HostedRun> found = host.find(request.id());
    if (found.isEmpty()) {
      return serveStored(operation, request);
    }
    HostedRun run = found.get();
    if (operation != Operation.RETRY) {
      return own.serve(operation, request, run);
    }
    return history.covers(request.id())
        ? own.archivist().store(run).compose(stored -> serveStored(operation, request))
        : revival.retry(request, own.archivist().recordOf(run), run.ticket(), null);
  }

  private Future<JsonObject> serveStored(Operation operation, Request request) {
    return history
        .find(request.id())
        .compose(
            found -> {
              String owner =
                  found.map(run -> run.row().owner()).orElse(RunHost.hostOf(request.id()));
              if (!peers.knows(owner) || found.filter(run -> !run.isOwned()).isPresent()) {
                return serveRecord(
                    operation, request, found.orElseThrow(() -> Refusal.noRun(request.id())));
              }
              Future<JsonObject> call = peers.call(owner, operation, request);
              return new Callers(context)
                  .waitFor(
                      call,
                      operation == Operation.RETRY
                          ? Duration.ofMillis(PATIENCE_MILLIS)
                          : OWNER_PATIENCE)
                  .compose(
                      waited -> {
                        if (call.isComplete() && !(call.cause() instanceof Unreachable)) {
                          return call;
                        }
                        return found.isPresent()
                                && found.get().record().hasEnded()
                                && operation != Operation.RETRY
                            ? history.recorded(found.get()).serve(operation, request)
                            : Future.failedFuture(new Unreachable());
                      });
            });
  }

  private Future<JsonObject> serveRecord(Operation operation, Request request, History.Stored run) {
    RecordedRun recorded = history.recorded(run);
    boolean ofWholeRun = request.name("job") == null && request.name("stage") == null;
    if (operation == Operation.RETRY) {
      return revival.retry(request, recorded.record(), run.ticket(), run);
    } else if (operation != Operation.CANCEL || !ofWholeRun || recorded.record().hasEnded()) {
      return recorded.serve(operation, request);
    }
    return requireNonNull(custodian)
        .cancel(run, OwnRuns.cancelReason(request))
        .compose(
            done ->
                done
                    ? Future.succeededFuture(
                        JsonObject.of(
                            "id", request.id(), "state", RunState.CANCELLED.label(), "found", true))
                    : Future.failedFuture(new Unreachable()));
  }
}
