package dev.filbert.scheduler;

import dev.filbert.transport.Link;
import dev.filbert.transport.Message;
import java.util.function.Consumer;

/** A session between a client and a scheduler: two real {@link Link}s over the faulty network. */
final class Connection {
  static final long TIMEOUT = 2 * World.SECOND;
  private static final long TICK = 125 * World.MS;

  /** One side. It learns that the other has closed from its answer to a frame, or its silence. */
  final class End {
    private final Link link = new Link();
    private final Consumer<Message> receiver;
    private final Runnable onLoss;
    private End other;
    private boolean open = true;
    private boolean answers = true;
    private boolean flushDue;

    private End(Consumer<Message> receiver, Runnable onLoss) {
      this.receiver = receiver;
      this.onLoss = onLoss;
    }

    void send(Message message) {
      if (open) {
        link.send(message);
        if (!flushDue) {
          flushDue = true;
          world.after(0, this::flush);
        }
      }
    }

    void close() {
      flush();
      open = false;
    }

    /** Closes without a word, now or later. */
    void vanish() {
      open = false;
      answers = false;
    }

    void lose() {
      if (open) {
        close();
        onLoss.run();
      }
    }

    void flush() {
      flushDue = false;
      if (open) {
        for (Link.Frame frame : link.poll()) {
          carry(() -> other.receive(frame));
        }
      }
    }

    private void receive(Link.Frame frame) {
      if (open) {
        for (Message message : link.receive(frame)) {
          if (open) {
            receiver.accept(message);
          }
        }
      } else if (answers) {
        carry(other::lose);
      }
    }

    private void tick() {
      link.tick();
      flush();
      if (link.silentTicks() > TIMEOUT / TICK) {
        lose();
      }
    }
  }

  final ModelScheduler scheduler;
  final End atClient;
  final End atScheduler;
  private final World world;
  private final ModelClient client;

  Connection(World world, ModelClient client, ModelScheduler scheduler) {
    this.world = world;
    this.client = client;
    this.scheduler = scheduler;
    atClient = new End(client::receive, client::sessionLost);
    atScheduler =
        new End(
            message -> scheduler.receive(client.address, message),
            () -> scheduler.lost(client.address));
    atClient.other = atScheduler;
    atScheduler.other = atClient;
    world.within(TICK, this::tick);
  }

  private void carry(Runnable arrival) {
    if (client.isReachable()) {
      world.transmit(arrival);
    }
  }

  private void tick() {
    atClient.tick();
    atScheduler.tick();
    if (atClient.open || atScheduler.open) {
      world.after(TICK, this::tick);
    }
  }
}
