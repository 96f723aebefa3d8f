package dev.filbert.transport;

import dev.filbert.config.Settings;
import dev.filbert.id.Address;
import dev.filbert.master.Waits;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Schedulers and clients that record what they hear, each on an event loop's context. */
final class Peers {
  private Peers() {}

  static Context newContext(Vertx vertx) {
    return ((VertxInternal) vertx).createEventLoopContext();
  }

  static void eventually(Callable<Boolean> condition) {
    Waits.until("a peer", condition);
  }

  static <T> T on(Context context, Supplier<Future<T>> step) {
    return Mailbox.later(context, step).compose(result -> result).await();
  }

  /** A scheduler that echoes each message. */
  static final class Leader implements SchedulerEndpoint.Listener {
    final Context context;
    final SchedulerEndpoint endpoint;
    final List<Message> received = Collections.synchronizedList(new ArrayList<>());
    final List<String> losses = new CopyOnWriteArrayList<>();
    volatile long term;
    volatile Address lastPeer;

    Leader(Vertx vertx, Fabric fabric, Settings settings) {
      context = newContext(vertx);
      endpoint = SchedulerEndpoint.open(context, fabric, settings, this).await();
    }

    @Override
    public void lead(long term) {
      this.term = term;
    }

    @Override
    public void stepDown() {
      term = 0;
    }

    @Override
    public void received(Address peer, Message message) {
      lastPeer = peer;
      received.add(message);
      endpoint.send(peer, message);
    }

    @Override
    public void lost(Address peer, String reason) {
      losses.add(reason);
    }

    void close() {
      on(context, endpoint::close);
    }
  }

  static final class Client implements SchedulerLink.Listener {
    final Context context;
    final SchedulerLink link;
    final List<Message> received = Collections.synchronizedList(new ArrayList<>());
    final List<String> disconnections = new CopyOnWriteArrayList<>();
    final AtomicInteger sessions = new AtomicInteger();

    Client(Vertx vertx, Fabric fabric, Settings settings) {
      context = newContext(vertx);
      link = SchedulerLink.open(context, fabric, settings, this).await();
    }

    @Override
    public void connected() {
      sessions.incrementAndGet();
    }

    @Override
    public void received(Message message) {
      received.add(message);
    }

    @Override
    public void disconnected(String reason) {
      disconnections.add(reason);
    }

    void send(Message message) {
      context.runOnContext(turn -> link.send(message));
    }

    /** Sends notes until one reaches {@code leader}. */
    void reach(Leader leader) {
      int before = leader.received.size();
      eventually(
          () -> {
            send(Note.of(0));
            return leader.received.size() > before;
          });
    }

    void close() {
      on(context, link::close);
    }
  }
}
