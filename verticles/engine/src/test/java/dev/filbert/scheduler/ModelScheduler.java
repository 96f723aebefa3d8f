package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.protocol.FromExecutor.Ended;
import dev.filbert.protocol.FromExecutor.Running;
import dev.filbert.protocol.ToSubmitter.Deliver;
import dev.filbert.protocol.ToSubmitter.RollBack;
import dev.filbert.protocol.ToSubmitter.ShuffleVersion;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.scheduler.Turn.Event;
import dev.filbert.transport.Message;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The real core, with its effects carried out in the simulated world. */
final class ModelScheduler {
  final long term;
  final String node;
  final Scheduler core;

  private final World world;
  private final Auditor auditor;
  private final Runnable onPublish;
  private final Runnable onCrash;
  private final Map<Address, Connection.End> sessions = new LinkedHashMap<>();
  private boolean leading = true;
  private boolean tickDue;

  ModelScheduler(
      World world,
      long term,
      String node,
      SchedulerSettings settings,
      Runnable onPublish,
      Runnable onCrash) {
    this.onPublish = onPublish;
    this.onCrash = onCrash;
    this.world = world;
    this.term = term;
    this.core = new Scheduler(term, node, settings);
    this.node = node;
    this.auditor = new Auditor(world, settings);
  }

  void lead() {
    world.schedulers.add(this);
    world.tracker.keySet().removeIf(entry -> entry.epoch().term() < term);
  }

  void crash() {
    leading = false;
    world.schedulers.remove(this);
    sessions.values().forEach(Connection.End::vanish);
    world.count("scheduler crashed");
    for (ModelExecutor executor : List.copyOf(world.executors)) {
      if (executor.address.node().equals(node)) {
        executor.die(false);
        world.submitters.forEach(submitter -> submitter.hearOfDeath(this, executor.info.id()));
      }
    }
    onCrash.run();
  }

  void stepDown() {
    leading = false;
    world.schedulers.remove(this);
    core.resign().forEach(this::perform);
    sessions.values().forEach(Connection.End::close);
  }

  void accept(Address peer, Connection.End session) {
    Connection.End earlier = sessions.get(peer);
    if (earlier != null) {
      earlier.lose();
    }
    sessions.put(peer, session);
    if (!leading) {
      session.vanish();
    }
  }

  void receive(Address peer, Message message) {
    handle(new Event.Received(peer, message));
    if ((message instanceof Ended || message instanceof Running) && world.fault(0.02)) {
      // Sessions never repeat a message, but the core must not depend on that.
      handle(new Event.Received(peer, message));
    }
  }

  int sessions() {
    return sessions.size();
  }

  void lost(Address peer) {
    sessions.remove(peer);
    handle(new Event.PeerLost(peer, "simulated"));
  }

  private void handle(Event event) {
    if (!leading) {
      return;
    }
    if (world.tracing && !(event instanceof Event.Tick)) {
      world.trace("term " + term + " <-", event);
    }
    auditor.before(event);
    for (Effect effect : core.handle(event, world.now() * 1000)) {
      world.trace("    ->", effect);
      auditor.after(effect);
      perform(effect);
      if (world.fault(crashRisk(effect))) {
        // Only some of a turn's messages get out.
        sessions.values().forEach(Connection.End::flush);
        world.executors.forEach(ModelExecutor::loseData);
        crash();
        return;
      }
    }
    auditor.turnEnded();
    if (!tickDue && core.isBusy()) {
      tickDue = true;
      world.after(Scheduler.TICK.toNanos() / 1000, this::tick);
    }
  }

  /** A crash does most harm halfway through a rollback, or through a job's results. */
  private double crashRisk(Effect effect) {
    Message message = effect instanceof Effect.Send send ? send.message() : null;
    if (message instanceof RollBack
        || (message instanceof ShuffleVersion version && version.version() == null)) {
      return 0.2;
    }
    return world.fickle && message instanceof Deliver ? 0.1 : 0.0005;
  }

  private void tick() {
    tickDue = false;
    handle(new Event.Tick());
  }

  private void perform(Effect effect) {
    if (effect instanceof Effect.Send send && sessions.containsKey(send.peer())) {
      sessions.get(send.peer()).send(send.message());
    } else if (effect instanceof Effect.Disconnect end && sessions.containsKey(end.peer())) {
      sessions.remove(end.peer()).close();
    } else if (effect instanceof Effect.Publish entry) {
      world.within(world.fault(0.2) ? 300 * World.MS : 200, () -> write(entry));
      onPublish.run();
    } else if (effect instanceof Effect.Unpublish entry) {
      world.tracker.remove(new World.Entry(entry.shuffle(), entry.epoch()));
    }
  }

  private void write(Effect.Publish entry) {
    if (leading) {
      // A write that fails may still have happened.
      boolean fails = world.fault(0.03);
      if (!fails || world.chance(0.5)) {
        world.tracker.put(new World.Entry(entry.shuffle(), entry.epoch()), entry.statuses());
      }
      handle(new Event.Published(entry.shuffle(), entry.epoch(), fails ? "timed out" : null));
    }
  }
}
