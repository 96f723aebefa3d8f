package dev.filbert.host.bus;

import dev.filbert.host.RunHost;
import dev.filbert.host.Ticket;
import dev.filbert.host.store.RunSearch;
import dev.filbert.host.store.RunStore;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the runs in this result getter's store. Without a store, it finds none. */
record History(Context context, RunHost host, Peers peers, @Nullable RunStore store) {
  /** A stored run. It has no ticket if that was sealed with another secret. */
  record Stored(
      RunStore store,
      RunStore.Row row,
      RunRecord record,
      @Nullable Ticket ticket,
      boolean isOwned) {
    static Stored of(RunStore store, RunStore.Row row) {
      Ticket ticket = row.ticket() == null ? null : Ticket.decode(row.ticket());
      return new Stored(store, row, RunRecord.of(row, ticket), ticket, row.isOwned());
    }

    /** As it is now, which its row does not say yet if its owner has only just gone. */
    RunRecord present() {
      return isOwned ? record : record.afterLoss(System.currentTimeMillis());
    }
  }

  /** Whether a run of that id would be in this store. */
  boolean covers(String run) {
    return store != null && RunHost.shareStore(run, host.id());
  }

  Future<Optional<Stored>> find(String run) {
    return read(from -> from.find(run)).map(found -> found.map(this::sparePaused));
  }

  /** A lease is short, so a run that a takeover would spoil stays with an owner who is a member. */
  private Stored sparePaused(Stored run) {
    return run.record.isRunningUnresumable() && peers.knows(run.row.owner())
        ? new Stored(run.store, run.row, run.record, run.ticket, true)
        : run;
  }

  Future<Optional<Stored>> findByUpload(String upload) {
    return read(from -> from.findByUpload(upload));
  }

  /** The claim of the run that has an idempotency key, or an empty object. */
  Future<JsonObject> claimOf(String key, boolean forPeer) {
    return read(from -> {
          if (forPeer) {
            // That peer may now take the key, so after a restart this host must wait for it.
            from.notePeers(true);
          }
          return from.findByKey(key);
        })
        .map(
            found ->
                found
                    .map(run -> Admission.claim(run.row.id(), run.ticket))
                    .orElseGet(JsonObject::new));
  }

  RecordedRun recorded(Stored run) {
    return new RecordedRun(
        context,
        run.present(),
        () -> run.store.call(context, () -> run.store.result(run.row.id())),
        () ->
            run.store.call(
                context, () -> host.newLog().restore(run.store.logs().read(run.row.id()))));
  }

  /** Adds the stored runs that no host lists from its memory. */
  Future<RunList> addTo(RunList listing) {
    RunStore from = store;
    Future<List<RunSearch.Listed>> page =
        from == null
            ? Future.succeededFuture(List.of())
            : from.call(context, () -> listing.readFrom(from));
    return page.map(
        rows -> {
          for (RunSearch.Listed row : rows) {
            boolean atPeer =
                row.isOwned() && !row.summary().containsKey("ended") && peers.knows(row.owner());
            if (!atPeer && host.find(row.summary().getString("id")).isEmpty()) {
              listing.add(row.summary());
            }
          }
          return listing;
        });
  }

  private Future<Optional<Stored>> read(Function<RunStore, Optional<RunStore.Row>> query) {
    RunStore from = store;
    return from == null
        ? Future.succeededFuture(Optional.empty())
        : from.call(context, () -> query.apply(from).map(row -> Stored.of(from, row)));
  }
}
