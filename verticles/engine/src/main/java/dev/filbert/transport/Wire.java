package dev.filbert.transport;

import dev.filbert.concurrent.BlockingPool;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Decoder;
import dev.filbert.serial.Encoder;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.MessageConsumer;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Carries sealed mail between nodes. Each node has one clustered consumer, so the cluster manager
 * keeps one subscription for it, which never moves, and all that the network brings passes one
 * check. Thread-safe.
 */
public final class Wire {
  /** Rises with every change of a record that nodes exchange. */
  public static final int PROTOCOL_VERSION = 5;

  private static final long GREETING_MILLIS = 3000;
  private static final long WARNING_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** A refusal's failure code is the refuser's protocol version, or this. */
  private static final int NOT_OPENED = 0;

  private final EventBus bus;
  private final Context context;
  private final Members members;
  private final Heartbeats heartbeats;
  private final Seal seal;
  private final int version;
  private final BlockingPool sealing =
      new BlockingPool("filbert-seal", Runtime.getRuntime().availableProcessors());
  private final Map<String, Route> routes = new ConcurrentHashMap<>();
  private final MessageConsumer<Object> consumer;
  private final Runnable unsubscribe;
  private volatile long nextWarning = System.nanoTime();

  /** Call it on a thread with no verticle's context, since it outlives any one verticle. */
  public Wire(Vertx clustered, Members members, Heartbeats heartbeats, String secret) {
    this(clustered, members, heartbeats, secret, PROTOCOL_VERSION);
  }

  Wire(Vertx clustered, Members members, Heartbeats heartbeats, String secret, int version) {
    bus = clustered.eventBus();
    this.members = members;
    this.heartbeats = heartbeats;
    this.version = version;
    seal = new Seal(secret, "bus");
    consumer = bus.consumer(addressOf(members.self()));
    context = clustered.getOrCreateContext();
    unsubscribe = members.onChange(context, left -> left.forEach(routes::remove));
  }

  /** The clustered address at which a node receives. */
  public static String addressOf(String node) {
    return "filbert.node." + node;
  }

  /**
   * Starts to receive for the verticles of {@code home}, and greets the other members. Fails if one
   * of them has another secret or protocol version.
   */
  public Future<Exchange> connect(Vertx home, String host) {
    Exchange exchange = new Exchange(home, members, host, this);
    consumer.handler(delivery -> receive(delivery, exchange));
    return consumer
        .completion()
        .compose(registered -> Future.all(others().map(this::greet).toList()))
        .map(exchange);
  }

  public Future<Void> close() {
    unsubscribe.run();
    // The bus warns of mail that is queued for a consumer that has gone, so let that pass first.
    return Mailbox.later(context, () -> Mailbox.later(context, consumer::unregister))
        .compose(queued -> queued)
        .compose(unregistered -> unregistered)
        .andThen(done -> sealing.shutdown());
  }

  Heartbeats heartbeats() {
    return heartbeats;
  }

  Future<Void> send(String node, Mail mail) {
    if (!members.contains(node)) {
      return Future.failedFuture("its node has left");
    }
    return Future.succeededFuture(mail).compose(m -> routeTo(node).send(encode(m)));
  }

  void broadcast(Mail mail) {
    List<Route> listening = others().map(this::routeTo).filter(Route::wantsBroadcasts).toList();
    if (!listening.isEmpty()) {
      byte[] plain = encode(mail);
      listening.forEach(route -> route.send(plain));
    }
  }

  private Stream<String> others() {
    return members.nodes().stream().filter(node -> !node.equals(members.self()));
  }

  private Route routeTo(String node) {
    return routes.computeIfAbsent(node, id -> new Route(bus, id, seal.newSealer(), sealing));
  }

  /** A member that does not answer has no Filbert, or is checked when its first mail arrives. */
  private Future<Void> greet(String node) {
    DeliveryOptions options = new DeliveryOptions().setSendTimeout(GREETING_MILLIS);
    return bus.request(addressOf(node), routeTo(node).seal(encode(members.self())), options)
        .transform(
            answer ->
                answer.cause() instanceof ReplyException refusal
                        && refusal.failureType() == ReplyFailure.RECIPIENT_FAILURE
                    ? Future.failedFuture(new IllegalStateException(explain(refusal.failureCode())))
                    : Future.succeededFuture());
  }

  private String explain(int refusal) {
    return refusal == NOT_OPENED
        ? "Another node of the cluster cannot open this node's messages, so their secrets differ."
            + " Give every node the same FILBERT_SECRET."
        : "This node speaks Filbert's protocol version %d, but another node speaks version %d."
                .formatted(version, refusal)
            + " Run one release of Filbert on all nodes.";
  }

  /** The value's frame, then the protocol version. */
  private byte[] encode(Object value) {
    Encoder encoder = new Encoder(1024);
    encoder.write(value);
    encoder.finish();
    byte[] plain = Arrays.copyOf(encoder.array(), encoder.size() + Integer.BYTES);
    ByteBuffer.wrap(plain).putInt(encoder.size(), version);
    return plain;
  }

  private void receive(io.vertx.core.eventbus.Message<Object> delivery, Exchange exchange) {
    byte[] sealed = bytesOf(delivery);
    if (sealed.length <= Route.SMALL_BYTES) {
      open(sealed, delivery, exchange);
    } else {
      sealing.call(Executors.callable(() -> open(sealed, delivery, exchange)));
    }
  }

  private static byte[] bytesOf(io.vertx.core.eventbus.Message<Object> delivery) {
    try {
      return delivery.body() instanceof byte[] bytes ? bytes : new byte[0];
    } catch (RuntimeException undecodable) {
      return new byte[0];
    }
  }

  private void open(
      byte[] sealed, io.vertx.core.eventbus.Message<Object> delivery, Exchange exchange) {
    byte[] plain = seal.openOnce(members.self(), sealed).orElse(null);
    if (plain == null) {
      delivery.fail(NOT_OPENED, "not opened");
      warn("Dropped a message that was not sealed with this cluster's secret.");
      return;
    }
    int length = plain.length - Integer.BYTES;
    int itsVersion = ByteBuffer.wrap(plain).getInt(length);
    if (itsVersion != version) {
      delivery.fail(version, "another protocol version");
      warn(explain(itsVersion));
      return;
    }
    Object value = new Decoder(Codec.ENGINE).open(plain, length).read();
    if (value instanceof Mail mail) {
      heardFrom(mail.from().node());
      exchange.deliver(mail);
    } else {
      heardFrom((String) value);
      delivery.reply(true);
    }
  }

  private void heardFrom(String node) {
    if (members.contains(node)) {
      routeTo(node).heard();
    }
  }

  private void warn(String message) {
    long now = System.nanoTime();
    if (now - nextWarning >= 0) {
      nextWarning = now + WARNING_PAUSE_NANOS;
      LoggerFactory.getLogger(Wire.class).warn(message);
    }
  }
}
