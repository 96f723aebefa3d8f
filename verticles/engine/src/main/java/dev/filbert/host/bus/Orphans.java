package dev.filbert.host.bus;

import dev.filbert.config.Settings;
import dev.filbert.host.RunHost;
import dev.filbert.log.RunLog;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The runs whose result getter has gone. It fails those that cannot go on, answers for all of them
 * from the registry, and keeps the latest within the same bounds as a node's own.
 */
final class Orphans {
  private record Known(JsonObject summary, @Nullable String key, long bytes) {}

  private final Registry registry;
  private final Peers peers;
  private final String self;
  private final EventPublisher publisher;
  private final int maxRuns;
  private final long maxBytes;
  private final Map<String, Known> known = new HashMap<>();
  private Future<?> sweeping = Future.succeededFuture();

  Orphans(
      Registry registry, Peers peers, String self, Settings settings, EventPublisher publisher) {
    this.registry = registry;
    this.peers = peers;
    this.self = self;
    this.publisher = publisher;
    maxRuns = settings.integer("runs.max-retained", 1, Integer.MAX_VALUE);
    maxBytes = settings.bytes("runs.retained-size");
  }

  /** Those of the runs that no result getter here has in its store. */
  Stream<JsonObject> summaries() {
    known.keySet().removeIf(run -> peers.knows(RunHost.hostOf(run)));
    return known.values().stream().map(Known::summary).filter(run -> !isKept(run.getString("id")));
  }

  /** Whether the run is known to exist. During a merge, the registry may read as empty. */
  boolean knows(String run) {
    return known.containsKey(run);
  }

  private boolean isKept(String run) {
    return RunHost.shareStore(run, self) || peers.keeperOf(run).isPresent();
  }

  /** The run as the registry has it, if it has ended or its host is known to have gone. */
  Future<Optional<RecordedRun>> find(String run) {
    return read(run)
        .map(
            found ->
                found.map(
                    record ->
                        new RecordedRun(
                            registry.context(),
                            record,
                            () -> registry.readResult(run),
                            Orphans::noLog)));
  }

  private static Future<RunLog> noLog() {
    return Future.failedFuture(new Refusal(410, "The run's log is with its node, which has gone."));
  }

  private Future<Optional<RunRecord>> read(String run) {
    return registry
        .read(run)
        .map(
            found ->
                found
                    .filter(record -> record.hasEnded() || peers.hasDeparted(record.owner()))
                    .map(this::settle));
  }

  /** Looks for runs whose host is not among the peers; {@code departed} has just gone, if any. */
  void sweep(@Nullable String departed) {
    sweeping =
        sweeping
            .transform(before -> registry.runs())
            .compose(runs -> adopt(runs, departed))
            .onSuccess(done -> trim());
  }

  private Future<?> adopt(List<String> runs, @Nullable String departed) {
    known.keySet().retainAll(new HashSet<>(runs));
    List<Future<?>> reads = new ArrayList<>();
    for (String run : runs) {
      String host = RunHost.hostOf(run);
      if (!host.equals(self)
          && !peers.knows(host)
          && (!known.containsKey(run) || (departed != null && RunHost.shareStore(run, departed)))) {
        reads.add(read(run).onSuccess(found -> found.ifPresent(record -> keep(record, departed))));
      }
    }
    return Future.join(reads).otherwiseEmpty();
  }

  private void keep(RunRecord record, @Nullable String departed) {
    known.put(record.id(), new Known(record.summary(), record.key(), record.bytes()));
    if (record.ownerId().equals(departed) && record.wasLost() && !isKept(record.id())) {
      publisher.lost(record);
    }
  }

  private RunRecord settle(RunRecord record) {
    RunRecord settled = record.afterLoss(System.currentTimeMillis());
    if (settled.hasEnded() && !record.hasEnded() && !isKept(record.id())) {
      registry.write(settled, Optional.empty());
    }
    return settled;
  }

  private void trim() {
    List<Known> newestFirst = new ArrayList<>(known.values());
    newestFirst.sort(
        Comparator.comparingLong(run -> -run.summary.getLong("ended", Long.MAX_VALUE)));
    long bytes = 0;
    for (int i = 0; i < newestFirst.size(); i++) {
      Known run = newestFirst.get(i);
      bytes += run.bytes;
      if (i >= maxRuns || (bytes > maxBytes && i > 0)) {
        String id = run.summary.getString("id");
        known.remove(id);
        registry.delete(id);
        if (run.key != null) {
          registry.release(run.key);
        }
      }
    }
  }
}
