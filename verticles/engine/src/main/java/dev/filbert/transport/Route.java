package dev.filbert.transport;

import dev.filbert.concurrent.BlockingPool;
import io.vertx.core.Future;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.MessageProducer;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.tracing.TracingPolicy;
import java.net.ConnectException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The way to one other node. The bus has one queue for each node and no back-pressure, so this
 * bounds what is in it, and lets small messages pass the large ones that wait. Thread-safe.
 */
final class Route {
  /** Anything larger is sealed and opened off the event loop. A link's frames are smaller. */
  static final int SMALL_BYTES = 64 << 10;

  private static final int LARGE_AT_ONCE = 3;
  private static final long MAX_SMALL_BACKLOG = 32 << 20;
  private static final long MAX_LARGE_BACKLOG = Runtime.getRuntime().maxMemory() / 4;
  private static final long STRANGER_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final long RECONNECT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final String node;
  private final MessageProducer<byte[]> producer;
  private final BlockingPool sealing;
  private final AtomicLong smallBacklog = new AtomicLong();
  private final AtomicLong largeBacklog = new AtomicLong();
  private final Deque<Future<Void>> lanes =
      new ArrayDeque<>(Collections.nCopies(LARGE_AT_ONCE, Future.succeededFuture()));
  private volatile Seal.Sealer sealer;
  private volatile boolean heardFrom;
  private volatile long skipUntil = System.nanoTime();
  private volatile long downUntil = System.nanoTime();

  Route(EventBus bus, String node, Seal.Sealer sealer, BlockingPool sealing) {
    this.node = node;
    this.sealer = sealer;
    this.sealing = sealing;
    DeliveryOptions untraced = new DeliveryOptions().setTracingPolicy(TracingPolicy.IGNORE);
    producer = bus.sender(Wire.addressOf(node), untraced);
  }

  Future<Void> send(byte[] plain) {
    if (System.nanoTime() - downUntil < 0) {
      return Future.failedFuture("its node takes no connection");
    }
    boolean small = plain.length <= SMALL_BYTES;
    AtomicLong backlog = small ? smallBacklog : largeBacklog;
    if (backlog.get() > (small ? MAX_SMALL_BACKLOG : MAX_LARGE_BACKLOG)) {
      return Future.failedFuture("its node is not reading what it is sent");
    }
    backlog.addAndGet(plain.length);
    Future<Void> written = small ? producer.write(seal(plain)) : sendLarge(plain);
    return written.onComplete(
        (done, failure) -> {
          backlog.addAndGet(-plain.length);
          if (failure instanceof ReplyException) {
            skipUntil = System.nanoTime() + STRANGER_PAUSE_NANOS;
          } else if (failure instanceof ConnectException) {
            // Each try costs the log a stack trace.
            downUntil = System.nanoTime() + RECONNECT_PAUSE_NANOS;
          }
        });
  }

  byte[] seal(byte[] plain) {
    sealer = sealer.renewed();
    return sealer.seal(node, plain);
  }

  void heard() {
    heardFrom = true;
  }

  /** A member that runs no Filbert verticle costs a look-up for each message, so it gets few. */
  boolean wantsBroadcasts() {
    return heardFrom || System.nanoTime() - skipUntil >= 0;
  }

  private synchronized Future<Void> sendLarge(byte[] plain) {
    Future<Void> written =
        lanes
            .remove()
            .transform(previous -> sealing.call(() -> seal(plain)))
            .compose(producer::write);
    lanes.add(written);
    return written;
  }
}
