package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.RunId;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.FromSubmitter.OpenRun;
import dev.filbert.protocol.RunCode;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor;
import dev.filbert.protocol.ToExecutor.DropPlan;
import dev.filbert.protocol.ToExecutor.DropRun;
import dev.filbert.protocol.ToExecutor.ExtendPlan;
import dev.filbert.protocol.ToExecutor.PrepareRun;
import dev.filbert.protocol.ToSubmitter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** A run, from its opening until it closes. */
final class ScheduledRun {
  enum Phase {
    /** No job has arrived, so some of the plan that earlier sessions knew may be still to come. */
    OPENED,
    PLANNED,
    CLOSED
  }

  final SchedulerState state;
  final RunId id;
  final Pools.Pool pool;
  final RunGraph graph;
  final RunCache cache = new RunCache(this);
  final PlanLog planLog;
  final Map<Integer, Job> jobs = new LinkedHashMap<>();

  /** It was open in an earlier session, so its submitter may already hold results. */
  final boolean resumed;

  Phase phase = Phase.OPENED;

  private final Address submitter;

  private ScheduledRun(SchedulerState state, Address submitter, OpenRun request) {
    this.state = state;
    this.id = request.run();
    this.submitter = submitter;
    this.resumed = request.attempt() > 0;
    this.pool = state.pools.join(Objects.requireNonNullElse(request.pool(), id.value()));
    this.graph = new RunGraph(this, request.versions());
    this.planLog = new PlanLog(id, request.code());
  }

  static void open(SchedulerState state, Address submitter, OpenRun request) {
    ScheduledRun earlier = state.runs.get(request.run());
    if (earlier != null) {
      earlier.close("its run was opened again");
    }
    ScheduledRun run = new ScheduledRun(state, submitter, request);
    state.runs.put(run.id, run);
    if (run.resumed) {
      state.agenda.hold(run, Failover.GRACE);
    }
  }

  boolean belongsTo(Address peer) {
    // This tries identity first, which spares a cold start the linking of a record's equals.
    return Objects.equals(submitter, peer);
  }

  boolean isSubmittedFrom(String node) {
    return submitter.node().equals(node);
  }

  /** Tells its submitter, unless it has closed. */
  void send(ToSubmitter message) {
    if (phase != Phase.CLOSED) {
      state.turn.send(submitter, message);
    }
  }

  void close(String reason) {
    phase = Phase.CLOSED;
    state.runs.remove(id);
    for (Job job : List.copyOf(jobs.values())) {
      job.end(reason, true);
    }
    for (Stage stage : graph.stages.values()) {
      stage.release();
    }
    planLog.tellHolders(new DropRun(id));
    state.failover.drop(id);
    state.shared.releaseAll(this);
    pool.leave();
  }

  /**
   * A run's plan in order of arrival. Each executor has a cursor in it, so an entry travels once.
   */
  static final class PlanLog {
    private static final class Cursor {
      /** Until the run is prepared there, it is before the start. */
      long next = -1;

      /**
       * The executor has data from an earlier session, of entries that it may not have been sent.
       */
      boolean inherited;
    }

    private final RunId run;
    private final RunCode code;
    private final NavigableMap<Long, Record> entries = new TreeMap<>();
    private final Map<ExecutorSession, Cursor> cursors = new LinkedHashMap<>();
    private long end;

    PlanLog(RunId run, RunCode code) {
      this.run = run;
      this.code = code;
    }

    /** Takes a {@link DatasetPlan} or a {@link StagePlan}, and returns its position. */
    long append(Record plan) {
      entries.put(end, plan);
      return end++;
    }

    /** Sends an executor whatever it lacks. */
    void update(ExecutorSession executor) {
      Cursor cursor = cursor(executor);
      if (cursor.next < 0) {
        executor.send(new PrepareRun(run, code));
      }
      if (cursor.next < end) {
        var lacking = new ExtendPlan(run, new ArrayList<>(), new ArrayList<>());
        for (Record plan : entries.tailMap(cursor.next).values()) {
          if (plan instanceof DatasetPlan dataset) {
            lacking.datasets().add(dataset);
          } else {
            lacking.stages().add((StagePlan) plan);
          }
        }
        executor.send(lacking);
        cursor.next = end;
      }
    }

    /** Removes the entries at these positions, here and on the executors that may have them. */
    void remove(List<Long> positions, DropPlan drop) {
      long oldest = end;
      for (long position : positions) {
        entries.remove(position);
        oldest = Math.min(oldest, position);
      }
      for (Map.Entry<ExecutorSession, Cursor> entry : cursors.entrySet()) {
        if (entry.getValue().next > oldest || entry.getValue().inherited) {
          entry.getKey().send(drop);
        }
      }
    }

    /** Tells every executor that holds anything of the run. */
    void tellHolders(ToExecutor message) {
      for (ExecutorSession executor : cursors.keySet()) {
        executor.send(message);
      }
    }

    void inherit(ExecutorSession executor) {
      cursor(executor).inherited = true;
    }

    void forget(ExecutorSession executor) {
      cursors.remove(executor);
    }

    private Cursor cursor(ExecutorSession executor) {
      Cursor cursor = cursors.get(executor);
      if (cursor == null) {
        cursor = new Cursor();
        cursors.put(executor, cursor);
      }
      return cursor;
    }
  }
}
