package dev.filbert.host.bus;

import dev.filbert.host.HostedRun;
import dev.filbert.host.RunHost;
import dev.filbert.host.journal.Journal;
import dev.filbert.host.journal.Page;
import dev.filbert.host.journal.RunEvent;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.MessageProducer;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.json.JsonArray;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Publishes runs' events on the bus. The first event of each tick shows whether anybody listens; if
 * nobody does, the others never become JSON.
 */
final class EventPublisher implements RunHost.Listener {
  /**
   * On a cluster, publishing asks who listens. Beyond this many open questions only programs do.
   */
  private static final int MAX_BUSY_RUNS = 1_000;

  private final Context context;
  private final Peers peers;
  private final Archivist archivist;
  private final boolean trusted;
  private final Set<HostedRun> busy = new HashSet<>();

  /** On a bus that is not {@code trusted}, events reach other nodes by way of the peers. */
  EventPublisher(Context context, Peers peers, Archivist archivist, boolean trusted) {
    this.context = context;
    this.peers = peers;
    this.archivist = archivist;
    this.trusted = trusted;
  }

  @Override
  public void changed(HostedRun run) {
    if (run.published < run.journal().seq()
        && (run.isProgram() || busy.size() < MAX_BUSY_RUNS)
        && busy.add(run)) {
      publishNext(run);
    }
  }

  @Override
  public void expired(HostedRun run) {}

  /** Publishes at least one event on this Vert.x, and tells whether anybody may be listening. */
  Future<Boolean> publishHere(String run, JsonArray events) {
    MessageProducer<Object> producer =
        context
            .owner()
            .eventBus()
            .publisher(Operation.eventsOf(run), new DeliveryOptions().setLocalOnly(!trusted));
    List<Future<Void>> writes = events.stream().map(producer::write).toList();
    return writes
        .get(0)
        .transform(
            first ->
                Future.succeededFuture(
                    !(first.cause() instanceof ReplyException reply
                        && reply.failureType() == ReplyFailure.NO_HANDLERS)));
  }

  /** Every survivor learns of a loss, but each listener must hear of it once. */
  void lost(RunRecord record) {
    if (!trusted || peers.isFirst()) {
      publishHere(record.id(), JsonArray.of(record.endEvent()));
    }
  }

  /** Announces an end that this host alone has decided. */
  void ended(RunRecord record) {
    publish(record.id(), JsonArray.of(record.endEvent()));
  }

  private void publishNext(HostedRun run) {
    Journal journal = run.journal();
    long upTo = journal.seq();
    Page page = journal.read(run.published, false);
    Future<Void> safe =
        page.last() && run.isProgram() ? archivist.storeAtLast(run) : Future.succeededFuture();
    safe.compose(done -> publishIfHeard(run, page.events()))
        .onComplete(
            heard -> {
              boolean listening = heard.failed() || heard.result();
              run.published = listening ? page.seq() : upTo;
              // What happened meanwhile may have missed its tick, and an ended run gets no other.
              if (run.published < journal.seq() && (listening || journal.state().hasEnded())) {
                context.runOnContext(turn -> publishNext(run));
              } else {
                busy.remove(run);
              }
            });
  }

  private Future<Boolean> publishIfHeard(HostedRun run, List<RunEvent> events) {
    if (events.isEmpty() || run.isDropped()) {
      return Future.succeededFuture(false);
    }
    List<RunEvent> rest = events.subList(1, events.size());
    return publish(run, events.subList(0, 1))
        .compose(
            heard -> heard && !rest.isEmpty() ? publish(run, rest) : Future.succeededFuture(heard));
  }

  private Future<Boolean> publish(HostedRun run, List<RunEvent> events) {
    JsonArray json = new JsonArray();
    events.forEach(event -> json.add(run.masks().hide(event.toJson(run.journal().id()))));
    return publish(run.journal().id(), json);
  }

  private Future<Boolean> publish(String run, JsonArray json) {
    return trusted ? publishHere(run, json) : peers.relay(run, json);
  }
}
