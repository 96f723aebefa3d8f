package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.protocol.FromExecutor;
import dev.filbert.protocol.FromExecutor.Draining;
import dev.filbert.protocol.FromExecutor.Heartbeat;
import dev.filbert.protocol.FromExecutor.Leaving;
import dev.filbert.protocol.FromExecutor.RegisterExecutor;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.protocol.FromSubmitter.RegisterSubmitter;
import dev.filbert.protocol.ToExecutor.Ping;
import dev.filbert.protocol.ToExecutor.Registered;
import dev.filbert.protocol.ToSubmitter.ClusterState;
import dev.filbert.protocol.ToSubmitter.ExecutorAdded;
import dev.filbert.protocol.ToSubmitter.ExecutorRemoved;
import dev.filbert.protocol.ToSubmitter.ExecutorState;
import dev.filbert.protocol.ToSubmitter.Notice;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.transport.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Who belongs to the cluster: registers peers, passes their messages on, and sees them off. */
final class Sessions {
  private final SchedulerState state;
  private OptionalLong announcedAt = OptionalLong.empty();

  Sessions(SchedulerState state) {
    this.state = state;
  }

  void receive(Address peer, Message message) {
    ExecutorSession executor = message instanceof FromExecutor ? state.executors.get(peer) : null;
    if (executor != null) {
      receive(executor, (FromExecutor) message);
    } else if (message instanceof FromSubmitter request && state.submitters.containsKey(peer)) {
      new Requests(state, peer).handle(request);
    } else if (message instanceof RegisterExecutor registration) {
      register(new ExecutorSession(state, peer, registration.executor()), registration);
    } else if (message instanceof RegisterSubmitter registration) {
      state.submitters.put(peer, registration.blockServer());
      state.turn.send(peer, clusterState());
    } else if (message instanceof FromExecutor || message instanceof FromSubmitter) {
      disconnect(peer);
    }
  }

  void lose(Address peer, String reason) {
    ExecutorSession executor = state.executors.get(peer);
    if (executor != null) {
      remove(executor, reason, executor.isOrderly());
    }
    Address blockServer = state.submitters.remove(peer);
    if (blockServer != null) {
      for (ScheduledRun run : List.copyOf(state.runs.values())) {
        if (run.belongsTo(peer)) {
          state.turn.warn(
              "Run " + run.id + " is closed, because its submitter was lost: " + reason);
          run.close("its submitter was lost");
        }
      }
      state.turn.add(new Effect.SweepChunks(blockServer));
    }
  }

  void disconnect(Address peer) {
    state.turn.add(new Effect.Disconnect(peer));
  }

  /** Heartbeats drive this, so that an idle scheduler needs no timer. */
  void announceIfDue() {
    // A heartbeat that comes a little early must not double the interval.
    Duration interval = state.settings.heartbeatInterval().minus(Scheduler.TICK);
    if (announcedAt.isEmpty() || state.turn.hasPassed(interval, announcedAt.getAsLong())) {
      announce();
    }
  }

  private void receive(ExecutorSession executor, FromExecutor report) {
    executor.lastHeard = state.turn.number();
    if (report instanceof Heartbeat heartbeat) {
      executor.heartbeat(heartbeat);
      Reports.progressed(executor, heartbeat.running());
      announceIfDue();
    } else if (report instanceof Draining) {
      executor.become(ExecutorSession.Status.DRAINING);
      state.placement.rehome(executor);
      announce();
    } else if (report instanceof Leaving leaving) {
      remove(executor, leaving.reason(), leaving.orderly());
    } else if (!(report instanceof RegisterExecutor)) {
      Reports.handle(state, executor, report);
    }
  }

  private void register(ExecutorSession executor, RegisterExecutor registration) {
    SchedulerSettings settings = state.settings;
    state.executors.put(executor.peer, executor);
    executor.become(ExecutorSession.Status.ACTIVE);
    executor.send(new Registered(settings.frameSize(), settings.heartbeatInterval().toMillis()));
    announce(new ExecutorAdded(executor.info));
    state.shared.registered(executor, registration);
    state.failover.add(executor, registration);
  }

  private void remove(ExecutorSession executor, String reason, boolean orderly) {
    state.executors.remove(executor.peer);
    executor.become(orderly ? ExecutorSession.Status.LEFT : ExecutorSession.Status.CRASHED);
    if (!orderly) {
      state.turn.warn("Lost " + executor + ": " + reason);
      // Its tasks wait for an executor that is known to have survived.
      state.executors.values().forEach(other -> other.send(new Ping()));
    }
    announce(new ExecutorRemoved(executor.info, reason));
    Recovery.executorLost(state, executor, reason);
    state.turn.add(new Effect.SweepChunks(executor.info.blockServer()));
  }

  /** Tells every submitter the cluster's state, and then what changed it. */
  void announce(Notice... changes) {
    announcedAt = OptionalLong.of(state.turn.now());
    if (!state.submitters.isEmpty()) {
      ClusterState cluster = clusterState();
      for (Address submitter : state.submitters.keySet()) {
        state.turn.send(submitter, cluster);
        for (Notice change : changes) {
          state.turn.send(submitter, change);
        }
      }
    }
  }

  private ClusterState clusterState() {
    List<ExecutorState> executors = new ArrayList<>();
    for (ExecutorSession executor : state.executors.values()) {
      executors.add(executor.describe());
    }
    return new ClusterState(executors, state.pools.describe());
  }
}
