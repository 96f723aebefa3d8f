package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.transport.Message;
import java.util.ArrayList;
import java.util.List;

/** An executor or submitter, as far as it follows one scheduler's term at a time. */
abstract class ModelClient {
  final World world;
  final Address address;
  boolean alive = true;

  private Connection connection;
  private List<Message> backlog;
  private long term;
  private long cutOffUntil;

  ModelClient(World world, String role) {
    this.world = world;
    this.address = world.newAddress(role);
  }

  abstract void connected();

  abstract void receive(Message message);

  abstract void disconnected();

  final void start() {
    world.within(world.stormy && world.chance(0.3) ? 1500 * World.MS : World.MS, this::connect);
  }

  final void send(Message message) {
    if (backlog != null) {
      backlog.add(message);
    } else if (connection != null) {
      connection.atClient.send(message);
    }
  }

  /** Holds back what follows for a while, as if it stood behind a large message. */
  final void stall(long duration) {
    if (backlog == null && connection != null) {
      List<Message> held = new ArrayList<>();
      Connection stalled = connection;
      backlog = held;
      world.after(
          duration,
          () -> {
            if (connection == stalled) {
              backlog = null;
              held.forEach(this::send);
            }
          });
    }
  }

  final boolean isReachable() {
    return world.now() >= cutOffUntil;
  }

  final boolean isConnected() {
    return connection != null && backlog == null && world.schedulers.contains(connection.scheduler);
  }

  final boolean follows(ModelScheduler scheduler) {
    return connection != null && connection.scheduler == scheduler;
  }

  final void cutOff(long duration) {
    cutOffUntil = world.now() + duration;
  }

  /** Ends the session from this side, as on hearing of a higher term. */
  final void reconnect() {
    if (connection != null) {
      connection.atClient.lose();
    }
  }

  final void sessionLost() {
    connection = null;
    backlog = null;
    disconnected();
    start();
  }

  /** Stops. The scheduler learns of it from the cluster's membership, or else from the silence. */
  void die(boolean flush) {
    alive = false;
    if (connection != null) {
      if (flush) {
        connection.atClient.close();
      }
      connection.atClient.vanish();
      if (world.chance(0.8)) {
        Connection.End far = connection.atScheduler;
        world.after(World.MS + world.random.nextLong(500 * World.MS), far::lose);
      }
      connection = null;
    }
  }

  private void connect() {
    if (!alive) {
      return;
    }
    List<ModelScheduler> leaders =
        world.schedulers.stream().filter(leader -> leader.term >= term).toList();
    if (leaders.isEmpty() || !isReachable()) {
      world.after(100 * World.MS, this::connect);
      return;
    }
    ModelScheduler leader = world.any(leaders);
    term = leader.term;
    connection = new Connection(world, this, leader);
    leader.accept(address, connection.atScheduler);
    connected();
  }
}
