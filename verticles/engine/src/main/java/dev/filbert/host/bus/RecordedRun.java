package dev.filbert.host.bus;

import dev.filbert.log.RunLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.Optional;
import java.util.function.Supplier;

/** Answers about a run that no host has in memory, from its record in a store or the registry. */
record RecordedRun(
    Context context,
    RunRecord record,
    Supplier<Future<Optional<String>>> result,
    Supplier<Future<RunLog>> log) {
  /** How long a reader who asked to wait is held before it looks for a new owner. */
  private static final long PAUSE_MILLIS = 200;

  Future<JsonObject> serve(Operation operation, Request request) {
    request.requireWatchToken(record.watchToken());
    long pause = record.hasEnded() ? 0 : Math.min(request.waitMillis(), PAUSE_MILLIS);
    return pause == 0
        ? answer(operation, request)
        : context.owner().timer(pause).compose(later -> answer(operation, request));
  }

  private Future<JsonObject> answer(Operation operation, Request request) {
    return switch (operation) {
      case GET -> Future.succeededFuture(OwnRuns.shown(record.detail(), request));
      case JOBS ->
          Future.succeededFuture(
              record.jobs(OwnRuns.jobsBefore(request), OwnRuns.jobLimit(request)));
      case EVENTS -> Future.succeededFuture(record.eventsAfter(OwnRuns.cursorOf(request)));
      case RESULT -> result.get().map(json -> OwnRuns.resultOf(record.summary(), json));
      case LOGS -> log.get().map(lines -> OwnRuns.logOf(lines, record.state(), request));
      case CANCEL, KILL -> {
        if (operation == Operation.CANCEL && !record.hasEnded()) {
          throw new Unreachable();
        }
        yield Future.succeededFuture(
            JsonObject.of("id", record.id(), "state", record.state(), "found", false));
      }
      case RETRY ->
          throw record.lasting()
              ? new Unreachable()
              : new Refusal(410, "The run's code and arguments have gone with its node.");
      default -> throw new Refusal(410, "The details of this run's stages are no longer kept.");
    };
  }
}
