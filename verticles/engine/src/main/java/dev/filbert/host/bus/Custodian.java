package dev.filbert.host.bus;

import dev.filbert.concurrent.BlockingPool;
import dev.filbert.config.Settings;
import dev.filbert.host.RunHost;
import dev.filbert.host.bus.History.Stored;
import dev.filbert.host.journal.RunState;
import dev.filbert.host.store.Retention;
import dev.filbert.host.store.RunSearch;
import dev.filbert.host.store.RunStore;
import dev.filbert.host.store.StoreFailure;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** A store's upkeep: it renews the lease, takes in the runs whose owner has gone, and sweeps. */
final class Custodian {
  private static final int BEATS_PER_LEASE = 10;

  private static final Duration REPORT_EVERY = Duration.ofMinutes(1);

  /** How long an application has to register the programs of its own store's runs. */
  private static final Duration OWN_PROGRAM_PATIENCE = Duration.ofSeconds(15);

  /** In a shared store, the node that has the program may be in the middle of a deployment. */
  private static final Duration SHARED_PROGRAM_PATIENCE = Duration.ofMinutes(10);

  private final Context context;
  private final RunStore store;
  private final RunHost host;
  private final History history;
  private final Revival revival;
  private final Registry registry;
  private final EventPublisher publisher;
  private final Settings settings;

  /** Its own thread, so that busy ones cannot cost the lease. */
  private final BlockingPool leaseThread = new BlockingPool("filbert-lease", 1);

  /** When this host first saw each run that it lacks the program for. */
  private Map<String, Long> lacking = new HashMap<>();

  private Future<?> renewing = Future.succeededFuture();
  private Future<?> adopting = Future.succeededFuture();
  private Future<?> sweeping = Future.succeededFuture();
  private long reportedNanos = System.nanoTime() - REPORT_EVERY.toNanos();
  private long renewedNanos = System.nanoTime();
  private long timer = -1;

  Custodian(
      RunStore store,
      History history,
      Revival revival,
      Registry registry,
      EventPublisher publisher,
      Settings settings) {
    this.store = store;
    this.history = history;
    this.revival = revival;
    this.registry = registry;
    this.publisher = publisher;
    this.settings = settings;
    context = history.context();
    host = history.host();
  }

  void start(boolean clustered) {
    long beat = Math.max(1, settings.duration("runs.lease").toMillis() / BEATS_PER_LEASE);
    timer = context.owner().setPeriodic(1, beat, due -> tick());
    if (clustered && !store.isShared()) {
      if (store.hadPeers()) {
        history.peers().expectCompany();
      }
      shareLatest();
    }
  }

  Future<?> close() {
    context.owner().cancelTimer(timer);
    return Future.join(renewing, adopting).andThen(idle -> leaseThread.shutdown());
  }

  /** Cancels a run that waits for an owner. */
  Future<Boolean> cancel(Stored run, String reason) {
    return end(run, run.present().ended(RunState.CANCELLED, reason, System.currentTimeMillis()));
  }

  private void tick() {
    if (renewing.isComplete()) {
      boolean hasPeers = history.peers().expectsCompany() || !history.peers().isAlone();
      renewing =
          leaseThread
              .call(
                  context,
                  () -> {
                    store.notePeers(hasPeers);
                    return store.renewLease();
                  })
              .onComplete(this::renewed, this::report);
    }
  }

  /** Whether the store has long failed to take the lease's renewal. */
  boolean isStoreAway() {
    Duration patience = settings.duration("runs.lease").plusSeconds(3);
    return System.nanoTime() - renewedNanos > patience.toNanos();
  }

  private void renewed(boolean hadLapsed) {
    renewedNanos = System.nanoTime();
    if (hadLapsed) {
      revival.archivist().checkOwnership(store);
    }
    if (adopting.isComplete() && !host.isDraining() && settings.flag("runs.take-over")) {
      adopting =
          store
              .call(context, store::strays)
              .compose(
                  strays ->
                      strays.isEmpty()
                          ? Future.succeededFuture()
                          : revival
                              .shelf()
                              .all(context, revival.pool())
                              .compose(programs -> adoptAll(strays, programs.keySet())))
              .onFailure(this::report);
    }
    if (sweeping.isComplete() && store.retention().isDue()) {
      sweeping =
          store
              .call(context, store.retention()::sweep)
              .onComplete(expired -> expired.forEach(this::forget), this::report);
    }
  }

  private void report(Throwable failure) {
    if (System.nanoTime() - reportedNanos > REPORT_EVERY.toNanos() && !host.isDraining()) {
      reportedNanos = System.nanoTime();
      LoggerFactory.getLogger(Custodian.class).error("{}", failure.getMessage());
    }
  }

  /** One at a time, so that they keep their order. */
  private Future<?> adoptAll(List<RunStore.Stray> strays, Set<String> programs) {
    Duration patience = store.isShared() ? SHARED_PROGRAM_PATIENCE : OWN_PROGRAM_PATIENCE;
    Map<String, Long> before = lacking;
    lacking = new HashMap<>();
    Future<?> all = Future.succeededFuture();
    for (RunStore.Stray stray : strays) {
      boolean canLoad =
          stray.isUpload()
              ? settings.flag("web.uploads")
              : stray.program() != null && programs.contains(stray.program());
      long since = before.getOrDefault(stray.id(), System.nanoTime());
      boolean isOverdue = System.nanoTime() - since > patience.toNanos();
      if (!canLoad) {
        lacking.put(stray.id(), since);
      }
      // Any host can tell at first sight whether a run has to end.
      if (canLoad || isOverdue || !before.containsKey(stray.id())) {
        all =
            all.transform(
                earlier ->
                    history
                        .find(stray.id())
                        .compose(
                            found ->
                                found.isEmpty()
                                    ? Future.succeededFuture()
                                    : adopt(found.get(), canLoad, isOverdue)));
      }
    }
    return all;
  }

  private Future<?> adopt(Stored run, boolean canLoad, boolean isOverdue) {
    RunRecord record = run.present();
    if (run.isOwned() || run.record().hasEnded() || host.isDraining()) {
      lacking.remove(record.id());
      return Future.succeededFuture();
    } else if (record.hasEnded()) {
      return end(run, record);
    } else if (!canLoad) {
      String program = "the program '" + record.summary().getString("program") + "'";
      return isOverdue
          ? giveUp(run, "No node with its store can load " + program + ".")
          : Future.succeededFuture();
    } else if (!host.hasRoom(0)) {
      return Future.succeededFuture();
    }
    return revival
        .revive(record.takenOver(), run.ticket(), run)
        .onSuccess(
            revived ->
                LoggerFactory.getLogger(Custodian.class).info("Run {} goes on here.", record.id()))
        .transform(
            revived -> {
              Throwable failure = revived.cause();
              boolean mayPass =
                  failure instanceof Unreachable
                      || failure instanceof StoreFailure
                      || host.isDraining();
              return failure == null || mayPass
                  ? Future.succeededFuture()
                  : giveUp(run, String.valueOf(failure.getMessage()));
            });
  }

  private Future<Boolean> giveUp(Stored run, String why) {
    String reason = "The run cannot go on after the loss of its node. " + why;
    return end(run, run.present().ended(RunState.FAILED, reason, System.currentTimeMillis()));
  }

  private Future<Boolean> end(Stored run, RunRecord ended) {
    return store
        .call(context, () -> store.endStray(run.row(), ended.stored(Optional.empty())))
        .onSuccess(
            won -> {
              if (won) {
                registry.write(ended, Optional.empty());
                // The other nodes have announced what the loss of a store's only host has ended.
                if (store.isShared() || !run.present().hasEnded()) {
                  publisher.ended(ended);
                }
              }
            });
  }

  private void forget(Retention.Expired run) {
    host.find(run.id()).ifPresent(kept -> host.drop(kept, "The run has expired."));
    registry.delete(run.id());
    if (run.key() != null) {
      registry.release(run.key());
    }
  }

  /**
   * Refills a registry that has restarted too, so that others can answer if this node goes again.
   */
  private void shareLatest() {
    int limit = settings.integer("runs.max-retained", 1, Integer.MAX_VALUE);
    store
        .call(context, () -> RunSearch.ALL.readFrom(store, Long.MAX_VALUE, "", limit))
        .onSuccess(rows -> share(rows.iterator(), settings.bytes("runs.retained-size")));
  }

  private void share(Iterator<RunSearch.Listed> rows, long room) {
    if (rows.hasNext() && room > 0 && !host.isDraining()) {
      history
          .find(rows.next().summary().getString("id"))
          .compose(
              found ->
                  found
                      .filter(run -> run.record().hasEnded())
                      .map(this::share)
                      .orElse(Future.succeededFuture(0L)))
          .onSuccess(bytes -> share(rows, room - bytes));
    }
  }

  private Future<Long> share(Stored run) {
    RunRecord record = run.record();
    if (record.key() != null) {
      registry.claim(record.key(), Admission.claim(record.id(), run.ticket()));
    }
    return history
        .recorded(run)
        .result()
        .get()
        .compose(result -> registry.write(record, result))
        .map(record.bytes());
  }
}
