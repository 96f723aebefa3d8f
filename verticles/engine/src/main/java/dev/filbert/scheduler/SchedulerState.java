package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.id.RunId;
import dev.filbert.scheduler.Recovery.FailureLog;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that one leader knows. Every rule reaches what it needs from here. */
final class SchedulerState {
  final SchedulerSettings settings;

  /** The node on which this scheduler runs. */
  final String node;

  final Turn turn;
  final Agenda agenda;
  final Pools pools;
  final FailureLog failureLog;
  final Placement placement = new Placement(this);
  final Launches launches = new Launches(this);
  final Failover failover = new Failover(this);
  final Rests rests = new Rests(this);
  final SharedDatasets shared = new SharedDatasets(this);
  final Map<Address, ExecutorSession> executors = new LinkedHashMap<>();

  /** The block server of each registered submitter. */
  final Map<Address, Address> submitters = new LinkedHashMap<>();

  final Map<RunId, ScheduledRun> runs = new LinkedHashMap<>();

  /** The jobs of all runs, in order of arrival. */
  final Set<Job> jobs = new LinkedHashSet<>();

  /** Attempts whose value or updates their submitter has been sent, and has not confirmed. */
  final Map<AttemptId, Attempt> unconfirmed = new HashMap<>();

  long jobArrivals;

  SchedulerState(SchedulerSettings settings, String node, Turn turn) {
    this.settings = settings;
    this.node = node;
    this.turn = turn;
    this.agenda = new Agenda(turn);
    this.pools = new Pools(settings);
    this.failureLog = new FailureLog(turn);
  }

  /**
   * What must be looked at again. A change only makes a note here and the end of the turn works the
   * notes off, which keeps any depth of stages off the stack.
   */
  static final class Agenda {
    private final Turn turn;
    private final Set<ScheduledRun> outdated = new LinkedHashSet<>();
    private final Deque<Stage> unsettled = new ArrayDeque<>();
    private final Map<ScheduledRun, Long> heldUntil = new LinkedHashMap<>();

    Agenda(Turn turn) {
      this.turn = turn;
    }

    /** Has the run's jobs planned anew, because outputs or caches have come or gone. */
    void replan(ScheduledRun run) {
      outdated.add(run);
    }

    /** Has each stage started, stopped or published, as its state demands. */
    void settle(Collection<Stage> stages) {
      unsettled.addAll(stages);
    }

    void workOff() {
      while (!outdated.isEmpty() || !unsettled.isEmpty()) {
        if (outdated.isEmpty()) {
          Stage stage = unsettled.remove();
          stage.settle(heldUntil.containsKey(stage.run));
        } else {
          ScheduledRun run = outdated.iterator().next();
          outdated.remove(run);
          Job.planAll(run);
        }
      }
    }

    /** Starts and publishes none of the run's stages for a while, so that reports can gather. */
    void hold(ScheduledRun run, Duration duration) {
      heldUntil.putIfAbsent(run, turn.now() + duration.toNanos());
    }

    boolean holdsAny() {
      return !heldUntil.isEmpty();
    }

    /** Ends the holds that are over, and returns their runs. */
    List<ScheduledRun> endHolds() {
      List<ScheduledRun> released = new ArrayList<>();
      for (Map.Entry<ScheduledRun, Long> hold : heldUntil.entrySet()) {
        if (hold.getKey().phase == ScheduledRun.Phase.CLOSED || turn.now() - hold.getValue() >= 0) {
          released.add(hold.getKey());
        }
      }
      heldUntil.keySet().removeAll(released);
      outdated.addAll(released);
      return released;
    }
  }
}
