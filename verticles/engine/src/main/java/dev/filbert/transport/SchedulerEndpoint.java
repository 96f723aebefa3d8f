package dev.filbert.transport;

import dev.filbert.config.Settings;
import dev.filbert.id.Address;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler's side of its sessions, which it has only while it leads. Call it on the context that
 * it was opened with; its listener runs there too.
 */
public final class SchedulerEndpoint {
  public interface Listener {
    /** Starts a term, which is positive, with no sessions. */
    void lead(long term);

    /** The term and all its sessions are over, without calls of {@link #lost}. */
    void stepDown();

    void received(Address peer, Message message);

    /** A peer that has sent something is gone, or has started a new session. */
    void lost(Address peer, String reason);
  }

  private static final class Client {
    final Session session;
    final long request;
    boolean known;

    Client(Session session, long request) {
      this.session = session;
      this.request = request;
    }
  }

  private final Listener listener;
  private final Heartbeats heartbeats;
  private final Mailbox mailbox;
  private final Election election;
  private final Ticker ticker;
  private final Runnable unsubscribe;
  private final Map<String, Client> clients = new LinkedHashMap<>();
  private long sessions;
  private boolean closed;

  private SchedulerEndpoint(Context context, Fabric fabric, Settings settings, Listener listener) {
    this.listener = listener;
    heartbeats = Heartbeats.of(settings);
    Members members = fabric.exchange().members();
    mailbox = new Mailbox(context, fabric, "scheduler", this::receive);
    election = new Election(mailbox, members, heartbeats, this::termChanged);
    ticker = new Ticker(context.owner(), heartbeats.tickMillis(), this::tick);
    unsubscribe = members.onChange(context, this::membersChanged);
    if (!fabric.isLocal()) {
      ticker.start();
    }
    // A later turn, so that the owner holds this endpoint before it is asked to lead.
    context.runOnContext(
        turn -> {
          if (!closed) {
            election.start();
          }
        });
  }

  /** Stands for election. The listener is not called before the future's callbacks have run. */
  public static Future<SchedulerEndpoint> open(
      Context context, Fabric fabric, Settings settings, Listener listener) {
    return Mailbox.later(context, () -> new SchedulerEndpoint(context, fabric, settings, listener));
  }

  /** Sends once and in order within the peer's session, and drops the message if it has none. */
  public void send(Address peer, Message message) {
    Client client = clients.get(peer.name());
    if (client != null) {
      client.session.send(message);
    }
  }

  /** Ends a session without a call of {@link Listener#lost}. The peer then opens a new one. */
  public void disconnect(Address peer) {
    Client client = clients.remove(peer.name());
    if (client != null) {
      client.session.end("the scheduler ended the session");
    }
  }

  /** Ends every session and leaves the election, without calling the listener. */
  public Future<Void> close() {
    closed = true;
    ticker.stop();
    unsubscribe.run();
    endAll("the scheduler has stopped");
    election.withdraw();
    return mailbox.close();
  }

  private void receive(Address from, Message message) {
    Client client = clients.get(from.name());
    if (message instanceof Signal.Traffic traffic) {
      if (client != null && client.session.id() == traffic.session()) {
        client.session.receive(traffic, received -> deliver(client, received));
      } else {
        mailbox.send(from, new Signal.Ended(traffic.session(), "the scheduler ended the session"));
      }
    } else if (message instanceof Signal.Open open) {
      accept(from, open, client);
    } else if (message instanceof Signal.Ended ended) {
      if (client != null && client.session.id() == ended.session()) {
        lose(client, "it ended its session");
      }
    } else if (message instanceof Mail.Undeliverable) {
      if (client != null) {
        lose(client, "it has stopped");
      }
    } else {
      election.receive(from, message);
    }
  }

  private void accept(Address peer, Signal.Open open, @Nullable Client client) {
    if (open.term() != election.term() || (client != null && open.request() < client.request)) {
      return;
    }
    if (client != null && open.request() > client.request) {
      lose(client, "it started a new session");
      client = null;
    }
    if (client == null) {
      client = new Client(new Session(mailbox, peer, ++sessions), open.request());
      clients.put(peer.name(), client);
    }
    mailbox.send(peer, new Signal.Accepted(open.term(), open.request(), client.session.id()));
  }

  private void deliver(Client client, Message message) {
    if (message instanceof Signal.Goodbye) {
      lose(client, "it has stopped");
    } else {
      client.known = true;
      listener.received(client.session.peer(), message);
    }
  }

  private void tick() {
    for (Client client : List.copyOf(clients.values())) {
      client.session.tick(heartbeats).ifPresent(reason -> lose(client, reason));
    }
    election.tick();
  }

  private void membersChanged(List<String> left) {
    election.decide();
    for (Client client : List.copyOf(clients.values())) {
      if (left.contains(client.session.peer().node())) {
        lose(client, "its node left the cluster");
      }
    }
  }

  private void termChanged(long term) {
    if (term == 0) {
      endAll("the scheduler stepped down");
      listener.stepDown();
    } else {
      listener.lead(term);
    }
  }

  private void lose(Client client, String reason) {
    Address peer = client.session.peer();
    if (clients.remove(peer.name(), client)) {
      client.session.end("the scheduler gave up the session: " + reason);
      if (client.known) {
        listener.lost(peer, reason);
      }
    }
  }

  private void endAll(String reason) {
    clients.values().forEach(client -> client.session.end(reason));
    clients.clear();
  }
}
