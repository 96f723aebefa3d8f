package dev.filbert.transport;

import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.function.Consumer;

/**
 * Messages to every subscriber of a name, the publisher included. Between nodes they may be lost.
 */
public final class Topic {
  private final Mailbox mailbox;
  private final String name;

  private Topic(Context context, Fabric fabric, String name, Consumer<Message> subscriber) {
    this.name = "topic." + name;
    mailbox = new Mailbox(context, fabric, "topic", (from, message) -> subscriber.accept(message));
    mailbox.follow(this.name);
  }

  /** Subscribes. The subscriber runs on the context. */
  public static Future<Topic> open(
      Context context, Fabric fabric, String name, Consumer<Message> subscriber) {
    return Mailbox.later(context, () -> new Topic(context, fabric, name, subscriber));
  }

  /** Any thread. A large message may be overtaken by later ones. */
  public void publish(Message message) {
    mailbox.publish(name, message);
  }

  public Future<Void> close() {
    return mailbox.close();
  }
}
