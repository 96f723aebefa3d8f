package dev.filbert.host.bus;

import static java.util.Objects.requireNonNull;

import dev.filbert.concurrent.Callers;
import dev.filbert.host.RunHost;
import dev.filbert.id.Address;
import dev.filbert.transport.Fabric;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The other result getters, and calls to them. Each hands the others its card. Whether it is there
 * is for the cluster's membership to say, so one that is back from a pause is a peer again at once.
 */
final class Peers {
  /** What this result getter does for the others. */
  interface Listener {
    Future<JsonObject> serve(Operation operation, Request request);

    /** Publishes events on this node, and tells whether anybody listens. */
    Future<Boolean> relayed(String run, JsonArray events);

    void departed(String peer);

    /** The claim of the stored run that has an idempotency key, or an empty object. */
    Future<JsonObject> claimOf(String key, boolean forPeer);
  }

  private static final int VERSION = 1;
  private static final int MAX_REMEMBERED_DEPARTURES = 1_000;
  private static final long COMPANY_PATIENCE_MILLIS = 20_000;
  private static final int CLAIM_SURVEYS = 4;
  private static final long FIRST_REPEAT_MILLIS = 500;
  private static final long LAST_REPEAT_MILLIS = 32_000;

  /** A survey leaves out a peer that takes longer, so that one paused node stalls nobody. */
  private static final Duration SURVEY_TIMEOUT = Duration.ofSeconds(3);

  private static final class Peer {
    final Address address;
    final Set<Promise<JsonObject>> calls = new HashSet<>();

    /** A local master is no member of the cluster: only its answers show that it is there. */
    final boolean isMember;

    boolean answers = true;
    boolean stopped;

    Peer(JsonObject card, boolean isMember) {
      address = new Address(card.getString("node"), card.getString("host"), card.getString("name"));
      this.isMember = isMember;
    }
  }

  private final Context context;
  private final Fabric fabric;
  private final String id;
  private final Listener listener;
  private final Map<String, Peer> peers = new LinkedHashMap<>();
  private @Nullable Channel channel;
  private Runnable stopWatching = () -> {};
  private long repeat = -1;
  private Promise<Void> company = Promise.promise();

  Peers(Context context, Fabric fabric, String id, Listener listener) {
    this.context = context;
    this.fabric = fabric;
    this.id = id;
    this.listener = listener;
    company.complete();
  }

  Future<?> open() {
    Future<Channel> opening =
        fabric.isBusTrusted()
            ? new BusChannel(context.owner().eventBus(), fabric, id, this::answer).registered()
            : SealedChannel.open(context, fabric, this::answer);
    return opening.onSuccess(
        opened -> {
          channel = opened;
          stopWatching = fabric.onNodesChanged(context, this::nodesChanged);
          callRoll();
        });
  }

  private void nodesChanged(List<String> left) {
    Map.copyOf(peers)
        .forEach(
            (key, peer) -> {
              if (left.contains(peer.address.node())) {
                depart(key, peer);
              }
            });
    introduce(FIRST_REPEAT_MILLIS);
  }

  /** For a node that has joined or merged, which the bus may take some seconds to reach. */
  private void introduce(long againInMillis) {
    announce("here");
    context.owner().cancelTimer(repeat);
    if (againInMillis <= LAST_REPEAT_MILLIS) {
      repeat = context.owner().setTimer(againInMillis, timer -> introduce(2 * againInMillis));
    }
  }

  /**
   * For a node that had peers before its restart, and may have founded a cluster of its own that
   * they have yet to find. Until then it cannot say that a run or a key does not exist.
   */
  void expectCompany() {
    if (isAlone()) {
      company = Promise.promise();
      context.owner().setTimer(COMPANY_PATIENCE_MILLIS, late -> company.tryComplete());
    }
  }

  boolean expectsCompany() {
    return !company.future().isComplete();
  }

  boolean isAlone() {
    return peers.keySet().stream().noneMatch(this::knows);
  }

  /** Asks every result getter to show itself. */
  void callRoll() {
    announce("who");
  }

  /** Who this result getter is, and how to reach it. */
  JsonObject card() {
    Address address = requireNonNull(channel).address();
    return JsonObject.of(
        "id",
        id,
        "node",
        address.node(),
        "host",
        address.host(),
        "name",
        address.name(),
        "local",
        fabric.isLocal());
  }

  /** Whether the card's owner has gone. If not, it can be called from now on. */
  boolean hasDeparted(JsonObject card) {
    return !id.equals(card.getString("id")) && !isPresent(add(card));
  }

  boolean knows(String key) {
    Peer peer = peers.get(key);
    return peer != null && isPresent(peer) && (peer.isMember || peer.answers);
  }

  /** A peer that can answer for a run: the one that it began on, or else one with that store. */
  Optional<String> keeperOf(String run) {
    String first = RunHost.hostOf(run);
    return knows(first)
        ? Optional.of(first)
        : peers.keySet().stream()
            .filter(key -> RunHost.shareStore(key, run) && knows(key))
            .findFirst();
  }

  private boolean isPresent(Peer peer) {
    return !peer.stopped && (!peer.isMember || fabric.hasNode(peer.address.node()));
  }

  /** Whether this is the one result getter that acts for all. */
  boolean isFirst() {
    return peers.keySet().stream().noneMatch(peer -> peer.compareTo(id) < 0 && knows(peer));
  }

  /** Fails with the peer's {@link Refusal}, or with {@link Unreachable}. */
  Future<JsonObject> call(String to, Operation operation, Request request) {
    return call(to, JsonObject.of("operation", operation.name(), "request", request.json()));
  }

  private Future<JsonObject> call(String to, JsonObject message) {
    Peer peer = peers.get(to);
    if (peer == null || !isPresent(peer) || channel == null) {
      return Future.failedFuture(new Unreachable());
    }
    Promise<JsonObject> call = Promise.promise();
    peer.calls.add(call);
    channel
        .call(peer.address, message)
        .onComplete(
            outcome ->
                context.runOnContext(
                    turn -> {
                      peer.calls.remove(call);
                      peer.answers = outcome.succeeded();
                      JsonObject answer = outcome.result();
                      if (outcome.failed()) {
                        call.tryFail(new Unreachable());
                      } else if (answer.containsKey("reply")) {
                        call.tryComplete(answer.getJsonObject("reply"));
                      } else if (answer.getBoolean("again", false)) {
                        call.tryFail(new Unreachable());
                      } else {
                        call.tryFail(
                            new Refusal(answer.getInteger("status"), answer.getString("detail")));
                      }
                    }));
    return call.future();
  }

  /** The replies of this result getter and of every peer that answers in time, by their ids. */
  Future<NavigableMap<String, JsonObject>> survey(Operation operation, Request request) {
    return survey(JsonObject.of("operation", operation.name(), "request", request.json()));
  }

  /** Looks for an idempotency key in every store of the cluster. */
  Future<Optional<JsonObject>> findClaim(String key) {
    return findClaim(key, CLAIM_SURVEYS);
  }

  /** Silence is no answer, so it asks again until a paused peer has woken or been removed. */
  private Future<Optional<JsonObject>> findClaim(String key, int surveys) {
    boolean wasWaiting = expectsCompany();
    return survey(JsonObject.of("claim", key, "for", id))
        .compose(
            replies -> {
              var found = replies.values().stream().filter(claim -> !claim.isEmpty()).findFirst();
              boolean allAnswered =
                  peers.keySet().stream().filter(this::knows).allMatch(replies::containsKey);
              if (found.isPresent() || (!wasWaiting && (allAnswered || surveys == 1))) {
                return Future.succeededFuture(found);
              }
              return wasWaiting
                  ? company.future().compose(met -> findClaim(key, surveys))
                  : context
                      .owner()
                      .timer(FIRST_REPEAT_MILLIS)
                      .compose(later -> findClaim(key, surveys - 1));
            });
  }

  /** Has every node publish events on its own bus, and tells whether anybody listens. */
  Future<Boolean> relay(String run, JsonArray events) {
    return survey(JsonObject.of("relay", run, "events", events))
        .map(replies -> replies.values().stream().anyMatch(reply -> reply.getBoolean("heard")));
  }

  private Future<NavigableMap<String, JsonObject>> survey(JsonObject message) {
    NavigableMap<String, JsonObject> replies = new TreeMap<>();
    List<Future<?>> calls = new ArrayList<>();
    calls.add(serve(message).map(reply -> replies.put(id, reply)));
    peers.forEach(
        (key, peer) -> {
          if (isPresent(peer)) {
            Future<?> reply = call(key, message).map(answer -> replies.put(key, answer));
            calls.add(new Callers(context).waitFor(reply, SURVEY_TIMEOUT));
          }
        });
    return Future.all(calls).map(all -> new TreeMap<>(replies));
  }

  Future<?> close() {
    stopWatching.run();
    context.owner().cancelTimer(repeat);
    Channel open = channel;
    if (open == null) {
      return Future.succeededFuture();
    }
    JsonObject farewell = announcement("bye");
    channel = null;
    return open.close(farewell);
  }

  private void heard(JsonObject announcement) {
    String from = announcement.getString("id");
    String kind = announcement.getString("kind");
    if (id.equals(from) || announcement.getInteger("version") != VERSION || channel == null) {
      return;
    }
    Peer peer = add(announcement);
    company.tryComplete();
    if (kind.equals("bye")) {
      peer.stopped = true;
      depart(from, peer);
    } else if (kind.equals("who")) {
      announce("here");
    }
  }

  private Future<JsonObject> answer(JsonObject call) {
    return Future.succeededFuture(call)
        .compose(this::serve)
        .map(reply -> JsonObject.of("reply", reply))
        .otherwise(
            failure -> {
              Refusal refusal = Refusal.of(failure);
              return JsonObject.of(
                  "status",
                  refusal.status(),
                  "detail",
                  refusal.detail(),
                  "again",
                  failure instanceof Unreachable);
            });
  }

  private Future<JsonObject> serve(JsonObject call) {
    if (call.containsKey("kind")) {
      heard(call);
      return Future.succeededFuture(new JsonObject());
    } else if (call.containsKey("claim")) {
      return listener.claimOf(call.getString("claim"), !id.equals(call.getString("for")));
    } else if (call.containsKey("relay")) {
      return listener
          .relayed(call.getString("relay"), call.getJsonArray("events"))
          .map(heard -> JsonObject.of("heard", heard));
    }
    return listener.serve(
        Operation.valueOf(call.getString("operation")), new Request(call.getJsonObject("request")));
  }

  private void announce(String kind) {
    if (channel != null) {
      channel.announce(announcement(kind));
    }
  }

  private JsonObject announcement(String kind) {
    return card().put("kind", kind).put("version", VERSION);
  }

  private Peer add(JsonObject card) {
    if (peers.size() > MAX_REMEMBERED_DEPARTURES) {
      peers.keySet().stream().filter(key -> !knows(key)).findFirst().ifPresent(peers::remove);
    }
    boolean isMember = !fabric.isLocal() && !card.getBoolean("local", false);
    return peers.computeIfAbsent(card.getString("id"), key -> new Peer(card, isMember));
  }

  private void depart(String key, Peer peer) {
    List.copyOf(peer.calls).forEach(call -> call.tryFail(new Unreachable()));
    listener.departed(key);
  }
}
