package dev.filbert.scheduler;

import dev.filbert.protocol.ToExecutor.Recall;
import dev.filbert.scheduler.SchedulerSettings.SpeculationPolicy;
import dev.filbert.scheduler.TaskQueue.Match;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts waiting tasks on cores. {@link Pools} says whose turn it is, and that stage's {@link
 * TaskQueue} which task goes where.
 */
final class Placement {
  /** A launch that has waited this long for a core was misjudged as short work. */
  private static final Duration RECALL_AFTER = Duration.ofMillis(50);

  /** The executor whose attempt has ended in this turn. */
  @Nullable ExecutorSession justFreed;

  private final SchedulerState state;

  /** Those with a free core, least recently used first, which spreads a stage over the cluster. */
  private final Set<ExecutorSession> idle = new LinkedHashSet<>();

  /** Suspects, each with the executor that is emptying for it. */
  private final List<Match> reservations = new ArrayList<>();

  Placement(SchedulerState state) {
    this.state = state;
  }

  /** Follows each change of an executor that may free or take a core. */
  void reconsider(ExecutorSession executor) {
    if (executor.resting != null
        ? state.rests.isDueForTrial(executor)
        : takesAnyTask(executor) && executor.load() < executor.info.cores()) {
      idle.add(executor);
    } else {
      idle.remove(executor);
    }
  }

  boolean hasUsableCore() {
    for (ExecutorSession executor : state.executors.values()) {
      if (executor.isUsable()) {
        return true;
      }
    }
    return false;
  }

  /** Launches all that can start. It ends every turn. */
  void dispatch() {
    if (!reservations.isEmpty()) {
      reservations.removeIf(this::redeem);
    }
    for (Match match = state.pools.match(idle); match != null; match = state.pools.match(idle)) {
      if (match.ticket().task().isSuspect()) {
        reserve(match);
      } else {
        launch(match.ticket().task(), match.executor());
      }
    }
    if (justFreed != null) {
      fillBacklog(justFreed);
      justFreed = null;
    }
  }

  private void launch(Task task, ExecutorSession executor) {
    Attempt attempt = new Attempt(state.turn.nextAttempt(), task, executor);
    task.dequeue();
    task.launches++;
    executor.attempts.put(attempt.id, attempt);
    idle.remove(executor);
    reconsider(executor);
    attempt.run.pool.attemptLaunched();
    state.launches.start(attempt);
  }

  /** Lets short tasks wait at a busy executor, so that no core idles for a round trip. */
  private void fillBacklog(ExecutorSession executor) {
    while (takesAnyTask(executor)) {
      // Only the stage whose turn it is, and never more than an even share of what it has left.
      TaskQueue queue = state.pools.first();
      long backlog = executor.load() - (long) executor.info.cores();
      if (queue == null
          || backlog >= (long) executor.info.cores() * queue.stage.pace.backlog()
          || backlog * (state.executors.size() - 1) >= queue.size()) {
        return;
      }
      Task task = queue.nextFor(executor);
      if (task == null) {
        return;
      }
      launch(task, executor);
    }
  }

  /** Requeues the tasks that wait for an executor that will take no more. */
  void rehome(ExecutorSession executor) {
    for (Job job : state.jobs) {
      for (Stage stage : job.stages) {
        if (stage.queue != null) {
          stage.queue.rehome(executor);
        }
      }
    }
  }

  /** Gives each straggler one copy, and takes back launches that wait behind long attempts. */
  void tick() {
    for (ExecutorSession executor : state.executors.values()) {
      for (Attempt attempt : executor.attempts.values()) {
        if (isStraggler(attempt)) {
          attempt.task.speculated = true;
          attempt.task.enqueue();
        }
      }
    }
    for (ExecutorSession executor : state.executors.values()) {
      for (Attempt attempt : executor.attempts.values()) {
        if (isMisplaced(attempt)) {
          attempt.phase = Attempt.Phase.RECALLED;
          attempt.stage.pace.observe(state.turn.now() - attempt.since);
          executor.send(new Recall(attempt.id));
        }
      }
    }
  }

  private boolean isStraggler(Attempt attempt) {
    SpeculationPolicy policy = state.settings.speculation();
    Task task = attempt.task;
    Stage stage = attempt.stage;
    return policy.enabled()
        && attempt.isLive()
        && attempt.hasStarted()
        && stage.queue != null
        && task.attempts.size() == 1
        && !task.speculated
        && !task.isSuspect()
        && stage.tasks.size() - stage.missing >= policy.quantile() * stage.tasks.size()
        && stage.pace.hasMedian()
        && state.turn.hasPassed(policy.minRunTime(), attempt.since)
        && state.turn.now() - attempt.since >= policy.multiplier() * stage.pace.median();
  }

  /** Whether it has long waited at its executor while it, or another stage, could do better. */
  private boolean isMisplaced(Attempt attempt) {
    ExecutorSession executor = attempt.executor;
    return executor.load() > executor.info.cores()
        && attempt.isLive()
        && attempt.phase == Attempt.Phase.LAUNCHED
        && state.turn.hasPassed(RECALL_AFTER, attempt.since)
        && (!idle.isEmpty()
            || !executor.isUsable()
            || state.pools.hasWaitingBesides(attempt.stage));
  }

  private void reserve(Match match) {
    match.executor().reserveFor(match.ticket().task());
    if (!redeem(match)) {
      reservations.add(match);
    }
  }

  /** Launches a suspect on the first executor to be empty, and tells whether its wait is over. */
  private boolean redeem(Match reservation) {
    Task task = reservation.ticket().task();
    ExecutorSession reserved = reservation.executor();
    if (!reservation.ticket().isValid()) {
      reserved.reserveFor(null);
      return true;
    }
    Optional<ExecutorSession> quiet =
        Stream.concat(Stream.of(reserved), idle.stream())
            .filter(
                executor ->
                    executor.isQuiet() && task.accepts(executor) && task.isOutlivedBy(executor))
            .findFirst();
    if (quiet.isEmpty() && task.accepts(reserved)) {
      return false;
    }
    reserved.reserveFor(null);
    if (quiet.isPresent()) {
      quiet.get().reserveFor(task);
      launch(task, quiet.get());
    } else {
      task.enqueue();
    }
    return true;
  }

  private static boolean takesAnyTask(ExecutorSession executor) {
    return executor.isUsable() && executor.reservedFor == null;
  }

  /** How long a stage's attempts take. */
  static final class Pace {
    /** Covers a round trip to the scheduler, and is too little to unbalance anything. */
    private static final long BACKLOG_NANOS = 2_000_000;

    private static final int MAX_BACKLOG = 32;
    private static final long[] NO_SAMPLES = {};

    private long recentNanos;
    private long[] samples = NO_SAMPLES;
    private int count;
    private int countAtMedian;
    private long median;

    void observe(long nanos) {
      recentNanos = Math.max(1, recentNanos == 0 ? nanos : (3 * recentNanos + nanos) / 4);
    }

    /** How many attempts may wait behind each core. */
    int backlog() {
      return recentNanos == 0 ? 0 : (int) Math.min(MAX_BACKLOG, BACKLOG_NANOS / recentNanos);
    }

    /** Keeps a time for the median, up to {@code limit} of them. */
    void sample(long nanos, int limit) {
      if (count < limit) {
        if (count == samples.length) {
          samples = Arrays.copyOf(samples, Math.max(8, 2 * count));
        }
        samples[count++] = nanos;
      }
    }

    boolean hasMedian() {
      return count > 0;
    }

    long median() {
      // Sorting only after some growth keeps the cost per sample logarithmic.
      if (count > countAtMedian + countAtMedian / 16) {
        Arrays.sort(samples, 0, count);
        median = samples[count / 2];
        countAtMedian = count;
      }
      return median;
    }
  }
}
