package dev.filbert.scheduler;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.Outcome.Failure;
import dev.filbert.protocol.Outcome.Killed;
import dev.filbert.protocol.Outcome.MapOutput;
import dev.filbert.protocol.Outcome.ResultValue;
import dev.filbert.protocol.ToExecutor.DropOutput;
import dev.filbert.protocol.ToExecutor.Kill;
import dev.filbert.protocol.ToSubmitter.AttemptEnded;
import dev.filbert.storage.Blob;
import dev.filbert.storage.CachedPartition;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One launch of a task, from then until it has both freed its core and won or lost. */
final class Attempt {
  /** How far it has come on its executor. */
  enum Phase {
    /** It has a core, but the executor has not been told: see {@link Launches}. */
    HELD,
    LAUNCHED,
    /** It was asked back while it waited for a core, and may start all the same. */
    RECALLED,
    STARTED
  }

  final AttemptId id;
  final Task task;
  final Stage stage;
  final ScheduledRun run;
  final ExecutorSession executor;
  final int number;
  final int wave;
  final boolean speculative;

  /** The persisted partitions that it is computing for all who want them. */
  final List<CachedPartition> claims = new ArrayList<>(0);

  Phase phase = Phase.LAUNCHED;

  /** Whether its submitter would blame it for a crash of the scheduler's process. */
  boolean exposed;

  /** When it started or, before that, was launched. */
  long since;

  /** Null while it is live. Then either {@link Killed}, whatever it reports, or its product. */
  @Nullable Outcome fate;

  /** Enters the race for a task. */
  Attempt(AttemptId id, Task task, ExecutorSession executor) {
    this.id = id;
    this.task = task;
    this.stage = task.stage;
    this.run = stage.run;
    this.executor = executor;
    this.number = task.launches;
    this.wave = stage.wave;
    this.speculative = !task.attempts.isEmpty();
    this.since = run.state.turn.now();
    task.attempts.add(this);
  }

  boolean hasStarted() {
    return phase == Phase.STARTED;
  }

  boolean isLive() {
    return fate == null;
  }

  boolean isAlone() {
    return isLive() && executor.reservedFor == task;
  }

  /** Takes it out of the race. */
  void withdraw() {
    task.attempts.remove(this);
    run.state.unconfirmed.remove(id, this);
  }

  /** Takes it out of the race, and queues its task if no other attempt is left. */
  void retry() {
    withdraw();
    if (task.needsAttempt()) {
      task.enqueue();
    }
  }

  /** Takes it out of the race, and has its executor drop what it produced. */
  void reject(Outcome product) {
    withdraw();
    if (product instanceof MapOutput
        || (product instanceof ResultValue result && result.value() instanceof Blob.Stored)) {
      executor.send(new DropOutput(run.id, id));
    }
  }

  /** Makes sure that it never counts. Its core stays taken until it reports. */
  void kill(String reason, boolean interrupt) {
    if (fate != null) {
      reject(fate);
    } else if (phase == Phase.HELD) {
      withdraw();
      end(null, AttemptMetrics.none(executor.info.host()));
    } else {
      withdraw();
      dropPrecautions();
      fate = new Killed(reason);
      executor.send(new Kill(id, reason, interrupt));
      run.cache.releaseAll(this);
    }
  }

  /** Frees its core, and tells those who heard of its start. */
  void end(@Nullable Failure failure, AttemptMetrics metrics) {
    executor.vacate(this);
    dropPrecautions();
    run.cache.releaseAll(this);
    run.pool.attemptEnded();
    if (hasStarted()) {
      run.send(new AttemptEnded(run.id, stage.plan.id(), task.partition, id, failure, metrics));
    }
  }

  private void dropPrecautions() {
    run.state.launches.acquit(this);
    if (isAlone()) {
      executor.reserveFor(null);
    }
  }
}
