package dev.filbert.executor;

import static java.util.Objects.requireNonNull;

import dev.filbert.flow.Workspace;
import dev.filbert.plan.StageCode;
import dev.filbert.protocol.FromExecutor;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.StagePlan;
import dev.filbert.shuffle.MapOutputWriter;
import dev.filbert.spi.CurrentTask;
import dev.filbert.storage.Blob;
import dev.filbert.storage.BlobWriter;
import dev.filbert.storage.Block;
import dev.filbert.storage.Storage;
import dev.filbert.storage.ValueWriter;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Runs one attempt on the current thread, and says how it ended. */
final class AttemptRunner {
  /** Room in a status message for everything but the result. */
  private static final int STATUS_OVERHEAD = 1024;

  private final RunningAttempt attempt;
  private final Storage storage;
  private final long taskMemory;
  private final Semaphore largeTables;
  private final long frameSize;
  private @Nullable Workspace workspace;
  private @Nullable Throwable thrown;

  AttemptRunner(
      RunningAttempt attempt,
      Storage storage,
      long taskMemory,
      Semaphore largeTables,
      long frameSize) {
    this.largeTables = largeTables;
    this.attempt = attempt;
    this.storage = storage;
    this.taskMemory = taskMemory;
    this.frameSize = frameSize;
  }

  FromExecutor.Ended run() {
    var stopwatch = new Stopwatch();
    Outcome outcome = null;
    Thread thread = Thread.currentThread();
    ClassLoader ownLoader = thread.getContextClassLoader();
    CurrentTask.set(attempt);
    attempt.enter();
    try {
      outcome = attempt.isKilled() ? null : execute();
    } catch (Throwable e) {
      thrown = e;
    }
    // Listeners may need to do I/O, which a pending interrupt would cut short.
    Thread.interrupted();
    if (workspace != null) {
      thrown = workspace.release(thrown);
    }
    attempt.leave();
    Outcome.Failure failure = failure();
    if (failure != null) {
      storage.store().remove(MapOutputWriter.blockOf(attempt.run.id(), attempt.id()));
      outcome = failure;
    }
    CurrentTask.set(null);
    thread.setContextClassLoader(ownLoader);
    return new FromExecutor.Ended(
        attempt.id(),
        requireNonNull(outcome),
        stopwatch.metrics(storage.address().host(), attempt.costs));
  }

  boolean ranOutOfMemory() {
    return thrown instanceof OutOfMemoryError;
  }

  private Outcome execute() throws Exception {
    ExecutorRun run = attempt.run;
    RunFiles files = run.files();
    files.fetchMissing();
    long start = System.nanoTime();
    Thread.currentThread().setContextClassLoader(files.codec().loader());
    StagePlan stage = run.stage(attempt.stageId());
    StageCode code = run.stageCode(stage.id(), files.codec());
    attempt.costs.decodeNanos += System.nanoTime() - start;

    attempt.costs.tables = code.tables();
    long tableMemory = Math.max(1, taskMemory / code.tables());
    Workspace workspace =
        new Workspace(
            files.codec(),
            storage.shelf(),
            tableMemory,
            largeTables,
            attempt.costs,
            attempt.killed);
    this.workspace = workspace;
    attempt.equip(files, workspace);
    workspace.checkNotKilled();
    var evaluation = new Evaluation(attempt, storage, workspace);
    Evaluation.DatasetSite site = evaluation.terminalSite(stage.root());

    if (code.shuffle() != null) {
      Block block = storage.shelf().newBlock(attempt.launch.stage());
      MapOutputWriter writer =
          code.shuffle()
              .run(
                  evaluation.flow(stage.root(), attempt.partitionId()),
                  site,
                  stage.reducers(),
                  block);
      evaluation.finish(site);
      return new Outcome.MapOutput(
          writer.commit(run.id(), attempt.id(), storage), attempt.tallies.updates());
    }
    var blob = new BlobWriter(storage, frameSize - STATUS_OVERHEAD);
    workspace.closeAtEnd(blob);
    var results = new ResultEncoder(new ValueWriter(blob), attempt.costs);
    requireNonNull(code.terminal())
        .run(evaluation.flow(stage.root(), attempt.partitionId()), site, results);
    evaluation.finish(site);
    Blob value =
        results.finish(
            () -> blob.finish(() -> MapOutputWriter.blockOf(run.id(), attempt.id()), false));
    return new Outcome.ResultValue(value, attempt.tallies.updates());
  }

  private Outcome.@Nullable Failure failure() {
    String killReason = attempt.killReason();
    if (killReason != null) {
      return new Outcome.Killed(killReason);
    } else if (attempt.inputFailure() != null) {
      return attempt.inputFailure();
    }
    return thrown == null ? null : ExceptionReport.of(thrown);
  }
}
