package dev.filbert.host.bus;

import dev.filbert.Run;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.host.HostedRun;
import dev.filbert.host.RunHost;
import dev.filbert.host.journal.Journal;
import dev.filbert.host.journal.RunState;
import dev.filbert.host.journal.StageReport;
import dev.filbert.log.RunLog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Answers about the runs that this result getter hosts. */
record OwnRuns(Context context, RunHost host, Archivist archivist, BlockingPool pool) {
  /** The longest that one call waits, which keeps it within any deadline between nodes. */
  static final long MAX_WAIT_MILLIS = 1_000;

  private static final int DEFAULT_JOBS = 100;
  private static final int MAX_JOBS = 1_000;

  static long cursorOf(Request request) {
    return request.number("after", Journal.NO_CURSOR, 0, Long.MAX_VALUE);
  }

  static int jobsBefore(Request request) {
    return request.count("before", Integer.MAX_VALUE, 0, Integer.MAX_VALUE);
  }

  static int jobLimit(Request request) {
    return request.count("limit", DEFAULT_JOBS, 1, MAX_JOBS);
  }

  static String cancelReason(Request request) {
    request.allowOnly(List.of("id", "job", "stage", "try", "reason", "interrupt"));
    return request.text("reason", "Cancelled on request.");
  }

  /** A watch token reads neither the arguments nor the upload's id. */
  static JsonObject shown(JsonObject detail, Request request) {
    if (request.name("watchToken") != null) {
      detail.remove("args");
      detail.remove("upload");
    }
    return detail;
  }

  static JsonObject logOf(RunLog log, String state, Request request) {
    return JsonObject.of("id", request.id(), "state", state)
        .mergeIn(log.page(request.number("after", 0, 0, Long.MAX_VALUE)));
  }

  /** The state and, for a run that has succeeded, its result as text in {@code json}. */
  static JsonObject resultOf(JsonObject summary, Optional<String> json) {
    String state = summary.getString("state");
    JsonObject reply = JsonObject.of("id", summary.getString("id"), "state", state);
    if (summary.containsKey("error")) {
      String verb = state.equals(RunState.FAILED.label()) ? "failed" : "was cancelled";
      throw new Refusal(
          409, "The run " + verb + ": " + summary.getJsonObject("error").getString("message"));
    } else if (!state.equals(RunState.SUCCEEDED.label())) {
      return reply;
    }
    return reply.put(
        "json",
        json.orElseThrow(
            () ->
                new Refusal(
                    410, "The result was not kept: it is too large, or has no JSON form.")));
  }

  /** Fails with {@link Unreachable} if the run turns out to be another host's by now. */
  Future<JsonObject> serve(Operation operation, Request request, HostedRun run) {
    request.requireWatchToken(run.ticket().watchToken());
    // Nobody is told of an end that the loss of this node could take back.
    return Future.succeededFuture()
        .compose(now -> answer(operation, request, run))
        .transform(
            reply -> {
              boolean isFinal = run.journal().state().hasEnded() || operation == Operation.CANCEL;
              return (isFinal ? archivist.store(run) : Future.<Void>succeededFuture())
                  .compose(
                      stored -> {
                        if (run.isDropped() || reply.failed()) {
                          return Future.failedFuture(
                              run.isDropped() ? new Unreachable() : reply.cause());
                        }
                        return Future.succeededFuture(
                            operation == Operation.GET || operation == Operation.LOGS
                                ? reply.result()
                                : run.masks().hide(reply.result()));
                      });
            });
  }

  private Future<JsonObject> answer(Operation operation, Request request, HostedRun run) {
    Journal journal = run.journal();
    long wait = Math.min(request.waitMillis(), MAX_WAIT_MILLIS);
    return switch (operation) {
      case GET -> Future.succeededFuture(shown(run.detail(), request));
      case JOBS ->
          Future.succeededFuture(journal.report().graph(jobsBefore(request), jobLimit(request)));
      case STAGE ->
          pool.call(
              context, stage(journal, request).statistics(request.name("watchToken") == null));
      case ATTEMPTS ->
          Future.succeededFuture(
              stage(journal, request)
                  .attempts(
                      request.count("from", 0, 0, Integer.MAX_VALUE),
                      request.count("limit", StageReport.MAX_ROWS, 1, StageReport.MAX_ROWS)));
      case EVENTS ->
          host.awaitEvents(run, cursorOf(request), request.flag("tasks", false), wait)
              .map(page -> page.toJson(journal.id()));
      case RESULT ->
          host.awaitEvents(run, journal.seq(), false, wait)
              .map(
                  news -> resultOf(run.masks().hide(journal.report().summary()), run.resultJson()));
      case LOGS -> Future.succeededFuture(logOf(run.log(), journal.state().label(), request));
      case CANCEL -> act(run, request, cancellation(request, run));
      case KILL -> act(run, request, kill(request));
      default -> throw new IllegalStateException(operation + " is not about one run.");
    };
  }

  private static StageReport stage(Journal journal, Request request) {
    String id = request.required("stage");
    Optional<StageReport> stage =
        id.matches("\\d{1,9}") ? journal.report().stage(Integer.parseInt(id)) : Optional.empty();
    return stage.orElseThrow(
        () -> new Refusal(404, "The run has no stage '" + id + "', or no longer keeps it."));
  }

  private static Function<Run, Future<Boolean>> cancellation(Request request, HostedRun hosted) {
    String reason = cancelReason(request);
    String job = request.name("job");
    String stage = request.name("stage");
    boolean interrupt = request.flag("interrupt", true);
    if (job != null && stage != null) {
      throw new Refusal(400, "Name a job or a stage, not both.");
    } else if (job != null) {
      return run -> run.cancelJob(job, reason, interrupt);
    } else if (stage != null) {
      return run -> run.cancelStage(stage, reason, interrupt);
    }
    return run -> Future.succeededFuture(hosted.cancel(reason, interrupt));
  }

  private static Function<Run, Future<Boolean>> kill(Request request) {
    request.allowOnly(List.of("id", "attempt", "stage", "try", "reason", "interrupt"));
    String attempt = request.name("attempt");
    String stage = request.name("stage");
    String reason = request.text("reason", "Killed on request.");
    boolean interrupt = request.flag("interrupt", true);
    if (attempt != null && stage == null) {
      return run -> run.killAttempt(attempt, reason, interrupt);
    } else if (stage != null && attempt == null) {
      return run -> run.killStageAttempts(stage, reason, interrupt);
    }
    throw new Refusal(400, "Name either an attempt or a stage.");
  }

  /** Ids start again with each try, so a request that is meant for another one finds nothing. */
  private static Future<JsonObject> act(
      HostedRun run, Request request, Function<Run, Future<Boolean>> action) {
    int latest = run.journal().tries().count();
    boolean meant = request.count("try", latest, 1, Integer.MAX_VALUE) == latest;
    return run.run()
        .filter(live -> meant)
        .map(action)
        .orElse(Future.succeededFuture(false))
        .map(
            found ->
                JsonObject.of(
                    "id",
                    run.journal().id(),
                    "state",
                    run.journal().state().label(),
                    "found",
                    found));
  }
}
