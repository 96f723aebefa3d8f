package dev.filbert.host.bus;

import static java.util.Objects.requireNonNull;

import dev.filbert.Program;
import dev.filbert.RunOptions;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.config.Settings;
import dev.filbert.host.RunHost;
import dev.filbert.host.program.ProgramShelf;
import dev.filbert.host.store.RunStore;
import dev.filbert.id.Names;
import dev.filbert.submitter.Submitter;
import dev.filbert.transport.Fabric;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.eventbus.MessageConsumer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Serves the public addresses for the whole cluster, and its share of them for the peers. */
public final class PublicAddresses {
  /** How long a result getter that has just been deployed is given to show itself. */
  private static final long ROLL_CALL_MILLIS = 250;

  /** By then every peer has answered the first roll call. */
  private static final long FIRST_SWEEP_MILLIS = 2_000;

  private static final Request EVERYTHING = new Request(new JsonObject());

  private final Context context;
  private final Fabric fabric;
  private final Submitter submitter;
  private final RunHost host;
  private final ProgramShelf shelf;
  private final BlockingPool pool;
  private final Peers peers;
  private final Archivist archivist;
  private final Orphans orphans;
  private final EventPublisher publisher;
  private final History history;
  private final @Nullable Custodian custodian;
  private final RunRouter router;
  private final Admission admission;
  private final ExecutorRoster roster;
  private final SharedListing shared;
  private final UploadedPrograms uploads;
  private final List<MessageConsumer<?>> consumers = new ArrayList<>();

  public PublicAddresses(
      Context context,
      Fabric fabric,
      Settings settings,
      Submitter submitter,
      RunHost host,
      ProgramShelf shelf,
      BlockingPool pool,
      @Nullable RunStore store) {
    this.context = context;
    this.fabric = fabric;
    this.submitter = submitter;
    this.host = host;
    this.shelf = shelf;
    this.pool = pool;
    Registry registry = new Registry(context, fabric.registry(), pool);
    peers = new Peers(context, fabric, host.id(), new OwnShare());
    archivist = new Archivist(host, store, registry, peers, !fabric.isLocal());
    publisher = new EventPublisher(context, peers, archivist, fabric.isBusTrusted());
    orphans = new Orphans(registry, peers, host.id(), settings, publisher);
    history = new History(context, host, peers, store);
    admission = new Admission(host, registry, peers, archivist, run -> serve(Operation.GET, run));
    uploads = new UploadedPrograms(admission, history, pool, shelf.loader(), settings.workDir());
    Revival revival = new Revival(context, host, peers, archivist, shelf, uploads, pool);
    custodian =
        store == null
            ? null
            : new Custodian(store, history, revival, registry, publisher, settings);
    OwnRuns own = new OwnRuns(context, host, archivist, pool);
    router = new RunRouter(context, host, own, peers, orphans, history, revival, custodian);
    shared = new SharedListing(submitter);
    roster = new ExecutorRoster(submitter, host);
    submitter.onExecutorChange(roster);
  }

  public Future<?> open() {
    return peers.open().compose(opened -> listen());
  }

  private Future<?> listen() {
    host.listen(archivist);
    host.listen(publisher);
    archivist.start();
    uploads.offer();
    if (custodian != null) {
      custodian.start(!fabric.isLocal());
    }
    if (!fabric.isLocal()) {
      context.owner().setTimer(FIRST_SWEEP_MILLIS, timer -> orphans.sweep(null));
    }
    EventBus bus = context.owner().eventBus();
    List<Future<?>> registrations = new ArrayList<>();
    for (Operation operation : Operation.values()) {
      MessageConsumer<Object> consumer =
          fabric.isBusTrusted()
              ? bus.consumer(operation.address())
              : bus.localConsumer(operation.address());
      consumers.add(consumer.handler(message -> reply(operation, message)));
      registrations.add(consumer.completion());
    }
    return Future.all(registrations);
  }

  /** Takes no more requests. */
  public Future<?> stopListening() {
    List<Future<?>> leaving = new ArrayList<>();
    leaving.add(uploads.withdraw());
    for (MessageConsumer<?> consumer : consumers) {
      leaving.add(consumer.unregister());
    }
    return Future.join(leaving);
  }

  /** Leaves the runs to the store and the registry, and then the peers. */
  public Future<?> close() {
    return (custodian == null ? Future.succeededFuture() : custodian.close())
        .transform(idle -> archivist.close())
        .transform(archived -> peers.close());
  }

  private void reply(Operation operation, Message<Object> message) {
    Future.succeededFuture()
        .compose(now -> serve(operation, Request.of(message.body())))
        .onComplete(
            message::reply,
            failure -> {
              Refusal refusal = Refusal.of(failure);
              message.fail(refusal.status(), refusal.detail());
            });
  }

  private Future<JsonObject> serve(Operation operation, Request request) {
    return switch (operation) {
      case SUBMIT -> submit(request);
      case LIST -> list(request);
      case PROGRAMS ->
          peers
              .survey(operation, EVERYTHING)
              .map(
                  shelves ->
                      JsonObject.of(
                          "programs",
                          new JsonArray(new ArrayList<>(programsOf(shelves.values()).values()))));
      case EXECUTORS ->
          fabric.isLocal()
              ? peers
                  .survey(operation, EVERYTHING)
                  .map(rosters -> ExecutorRoster.merge(rosters.values()))
              : Future.succeededFuture(roster.toJson());
      case SHARED, DROP_SHARED -> shared(operation, request);
      case STATS -> Future.succeededFuture(host.statistics().put("troubles", troubles()));
      default -> router.route(operation, request);
    };
  }

  /** What keeps this node from its job. Anybody may read it, so it names no path or address. */
  private JsonArray troubles() {
    JsonArray troubles = new JsonArray();
    if (host.isDraining()) {
      troubles.add("The node is stopping.");
    }
    if (submitter.clusterState().stream()
        .flatMap(cluster -> cluster.executors().stream())
        .filter(executor -> executor.info().blockServer().node().equals(fabric.nodeId()))
        .anyMatch(own -> own.diskFault() != null)) {
      troubles.add("The work folder cannot be used.");
    }
    if (archivist.isStoreFull()) {
      troubles.add("The run store is full.");
    } else if (custodian != null && custodian.isStoreAway()) {
      troubles.add("The run store takes no writes.");
    }
    return troubles;
  }

  private Future<JsonObject> shared(Operation operation, Request request) {
    Future<Collection<JsonObject>> replies =
        fabric.isLocal()
            ? peers.survey(operation, request).map(Map::values)
            : shared.serveHere(operation, request).map(List::of);
    return replies.map(all -> SharedListing.merge(operation, request, all));
  }

  private Future<JsonObject> list(Request request) {
    RunList listing = new RunList(request);
    return peers
        .survey(Operation.LIST, request)
        .map(
            pages -> {
              pages.values().forEach(listing::addPage);
              orphans.summaries().forEach(listing::add);
              return listing.toJson();
            });
  }

  private Future<JsonObject> submit(Request request) {
    if (request.json().containsKey("upload")) {
      throw new Refusal(
          400, "The event bus starts only registered programs. Uploads go over HTTP.");
    }
    Admission.checkFields(request);
    String name = request.required("program");
    // Local masters share no registry, so they must agree on which of them takes a key.
    boolean anyHostWillDo = !fabric.isLocal() || request.name("idempotencyKey") == null;
    return shelf
        .all(context, pool)
        .compose(
            programs ->
                programs.containsKey(name) && anyHostWillDo
                    ? submitHere(request)
                    : submitWhereKnown(name, request, true));
  }

  private Future<JsonObject> submitWhereKnown(String name, Request request, boolean mayLookAgain) {
    return peers
        .survey(Operation.PROGRAMS, EVERYTHING)
        .compose(
            shelves -> {
              String dice =
                  Objects.requireNonNullElse(request.name("idempotencyKey"), Names.random());
              Optional<String> chosen =
                  shelves.keySet().stream()
                      .filter(
                          peer ->
                              programsOf(List.of(requireNonNull(shelves.get(peer))))
                                  .containsKey(name))
                      .min(Comparator.comparing(peer -> Admission.digest(peer + dice)));
              if (chosen.isPresent()) {
                return chosen.get().equals(host.id())
                    ? submitHere(request)
                    : peers.call(chosen.get(), Operation.SUBMIT, request);
              } else if (!mayLookAgain) {
                return admission.recall(
                    name,
                    request,
                    new Refusal(
                        404, ProgramShelf.unknown(name, programsOf(shelves.values()).keySet())));
              }
              peers.callRoll();
              return context
                  .owner()
                  .timer(context.owner().isClustered() ? ROLL_CALL_MILLIS : 1)
                  .compose(later -> submitWhereKnown(name, request, false));
            });
  }

  private Future<JsonObject> submitHere(Request request) {
    String name = request.required("program");
    return shelf
        .all(context, pool)
        .compose(
            programs -> {
              Program program = programs.get(name);
              if (program == null) {
                throw new Refusal(404, ProgramShelf.unknown(name, programs.keySet()));
              }
              return admission.admit(name, program, new RunOptions(), request, null);
            })
        .map(Admission.Admitted::reply);
  }

  private static SortedMap<String, Object> programsOf(Collection<JsonObject> shelves) {
    SortedMap<String, Object> programs = new TreeMap<>();
    for (JsonObject shelf : shelves) {
      shelf
          .getJsonArray("programs")
          .forEach(
              program -> programs.putIfAbsent(((JsonObject) program).getString("name"), program));
    }
    return programs;
  }

  /** What this result getter answers for itself alone. */
  private final class OwnShare implements Peers.Listener {
    @Override
    public Future<JsonObject> serve(Operation operation, Request request) {
      return switch (operation) {
        case SUBMIT -> submitHere(request);
        case SHARED, DROP_SHARED -> shared.serveHere(operation, request);
        case EXECUTORS -> Future.succeededFuture(roster.toJson());
        case PROGRAMS ->
            shelf
                .all(context, pool)
                .map(
                    programs -> {
                      JsonArray described = new JsonArray();
                      programs.forEach(
                          (name, program) -> described.add(ProgramShelf.describe(name, program)));
                      return JsonObject.of("programs", described);
                    });
        case LIST -> {
          RunList listing = new RunList(request);
          host.all().forEach(run -> listing.add(run));
          yield history.addTo(listing).map(RunList::toJson);
        }
        default -> router.serveHere(operation, request);
      };
    }

    @Override
    public Future<Boolean> relayed(String run, JsonArray events) {
      return publisher.publishHere(run, events);
    }

    @Override
    public Future<JsonObject> claimOf(String key, boolean forPeer) {
      return history.claimOf(key, forPeer);
    }

    @Override
    public void departed(String peer) {
      if (!fabric.isLocal()) {
        orphans.sweep(peer);
      }
    }
  }
}
