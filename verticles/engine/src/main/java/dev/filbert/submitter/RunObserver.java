package dev.filbert.submitter;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.ToSubmitter;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import io.vertx.core.streams.ReadStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows a run for its watchers. The notifications come on the result getter's context. */
public interface RunObserver {
  void jobStarted(int job, String callSite);

  /** It precedes all notices about the stage. */
  void stagePlanned(int stage, List<PlanNote> notes);

  /** What the scheduler says. It may still arrive for a job that has ended. */
  void notice(ToSubmitter.RunNotice notice);

  /** A stored result is about to be fetched. */
  void gettingResult(int stage, int partition, AttemptId attempt);

  /**
   * The submitter ends a job by itself, so stages and attempts of it may still be open.
   *
   * @param failure a {@link java.util.concurrent.CancellationException} if it was cancelled
   */
  void jobEnded(int job, @Nullable Throwable failure);

  /** The run was cancelled. This comes once, before its jobs end. */
  void cancelled(String reason, boolean interrupt);

  /**
   * The run was closed, and its jobs have ended.
   *
   * @param setback the first failure of its work or, if there was none, the first cancellation
   * @param unfinishedEffect the call site of a write or the like that closing has cut short
   */
  void closed(@Nullable Throwable setback, @Nullable String unfinishedEffect);

  /** An action's result, checkpoint or write was taken from an earlier try. */
  void reused(String callSite);

  /** The scheduler is gone, so open attempts and stages get no end from it. */
  void sessionLost(String reason);

  /** Serves {@link dev.filbert.Run#events}, on any thread. */
  ReadStream<JsonObject> events(boolean tasks);

  /** Serves {@link dev.filbert.Run#result}, on any thread. */
  Future<Object> result();
}
