package dev.filbert.transport;

import dev.filbert.id.Address;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.tracing.TracingPolicy;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Routes one node's mail: by reference to its own mailboxes, which are local consumers, and over
 * the wire to those of other nodes. Thread-safe.
 */
public final class Exchange {
  private final EventBus bus;
  private final Members members;
  private final String host;
  private final @Nullable Wire wire;
  private final Set<String> mailboxes = ConcurrentHashMap.newKeySet();
  private final Map<String, Set<String>> followers = new ConcurrentHashMap<>();
  private final DeliveryOptions byReference =
      new DeliveryOptions()
          .setCodecName(ByReference.NAME)
          .setLocalOnly(true)
          .setTracingPolicy(TracingPolicy.IGNORE);

  /** An exchange for the verticles of {@code vertx}; without a wire, they are all there is. */
  Exchange(Vertx vertx, Members members, String host, @Nullable Wire wire) {
    bus = vertx.eventBus();
    this.members = members;
    this.host = host;
    this.wire = wire;
    ByReference.register(bus);
  }

  Members members() {
    return members;
  }

  String host() {
    return host;
  }

  Heartbeats heartbeats() {
    return wire == null ? Heartbeats.DEFAULT : wire.heartbeats();
  }

  void add(String mailbox) {
    mailboxes.add(mailbox);
  }

  void follow(String topic, String mailbox) {
    followers.computeIfAbsent(topic, name -> ConcurrentHashMap.newKeySet()).add(mailbox);
  }

  void remove(String mailbox) {
    mailboxes.remove(mailbox);
    followers.values().forEach(names -> names.remove(mailbox));
  }

  /** Sends once. A failure means that the mail did not leave; success promises nothing. */
  Future<Void> send(Address from, Address to, Message body) {
    Mail mail = new Mail(from, to.name(), false, body);
    if (wire != null && !to.node().equals(members.self())) {
      return wire.send(to.node(), mail);
    }
    deliver(mail);
    return Future.succeededFuture();
  }

  void publish(Address from, String topic, Message body) {
    Mail mail = new Mail(from, topic, true, body);
    deliver(mail);
    if (wire != null) {
      wire.broadcast(mail);
    }
  }

  void deliver(Mail mail) {
    if (mail.isTopic()) {
      for (String mailbox : followers.getOrDefault(mail.to(), Set.of())) {
        bus.send(mailbox, mail, byReference);
      }
    } else if (mailboxes.contains(mail.to())) {
      bus.send(mail.to(), mail, byReference);
    } else {
      bounce(mail);
    }
  }

  void bounce(Mail mail) {
    if (!mail.isTopic() && !(mail.body() instanceof Mail.Undeliverable)) {
      send(new Address(members.self(), host, mail.to()), mail.from(), new Mail.Undeliverable());
    }
  }
}
