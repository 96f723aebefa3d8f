package dev.filbert.scheduler;

import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.scheduler.Turn.Event;
import java.time.Duration;
import java.util.List;

/**
 * One term of scheduling, as a function from events to effects. It has no clock, thread, bus or
 * randomness, so the same events always have the same effects.
 */
final class Scheduler {
  /** How often a busy scheduler needs an {@link Event.Tick}. */
  static final Duration TICK = Duration.ofMillis(50);

  private final SchedulerState state;
  private final Sessions sessions;

  Scheduler(long term, String node, SchedulerSettings settings) {
    this(new SchedulerState(settings, node, new Turn(term)));
  }

  private Scheduler(SchedulerState state) {
    this.state = state;
    this.sessions = new Sessions(state);
  }

  /** Handles an event that happened at {@code nanos}, on a clock that never goes back. */
  List<Effect> handle(Event event, long nanos) {
    List<Effect> effects = state.turn.begin(nanos);
    if (event instanceof Event.Received received) {
      sessions.receive(received.peer(), received.message());
    } else if (event instanceof Event.PeerLost lost) {
      sessions.lose(lost.peer(), lost.reason());
    } else if (event instanceof Event.Published write) {
      Reports.published(state, write);
    } else {
      for (ScheduledRun run : state.agenda.endHolds()) {
        Recovery.chargeFetchFailures(run);
      }
      state.failover.tick();
      state.shared.tick();
      Job.watchStarvation(state);
      state.launches.tick();
      state.placement.tick();
      sessions.announceIfDue();
    }
    if (state.rests.review()) {
      sessions.announce();
    }
    state.agenda.workOff();
    state.placement.dispatch();
    return effects;
  }

  /** Whether time alone can change anything. */
  boolean isBusy() {
    return !state.jobs.isEmpty()
        || state.agenda.holdsAny()
        || state.failover.isWaiting()
        || state.shared.isGathering();
  }

  /** Ends the term: removes its tracker entries, which no other leader can use. */
  List<Effect> resign() {
    List<Effect> effects = state.turn.begin(state.turn.now());
    for (ScheduledRun run : state.runs.values()) {
      run.graph.shuffles().forEach(MapStage::retire);
    }
    return effects;
  }

  /** After a fault in the core itself: fails every job, and has every peer register again. */
  List<Effect> abort(String message) {
    List<Effect> effects = state.turn.begin(state.turn.now());
    state.jobs.forEach(job -> job.run.send(new JobFailed(job.id, message, null, false)));
    state.submitters.keySet().forEach(sessions::disconnect);
    state.executors.keySet().forEach(sessions::disconnect);
    return effects;
  }

  /** An empty scheduler that goes on with this term. */
  Scheduler successor() {
    return new Scheduler(new SchedulerState(state.settings, state.node, state.turn));
  }
}
