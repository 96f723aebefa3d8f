package dev.filbert.shuffle;

import dev.filbert.id.Epoch;
import dev.filbert.id.StageId;
import dev.filbert.serial.Codec;
import dev.filbert.transport.SharedMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Each shuffle's map statuses, in the shared map. An entry never changes: a new epoch is a new key.
 */
public final class MapOutputTracker {
  private final SharedMap entries;

  public MapOutputTracker(SharedMap entries) {
    this.entries = entries;
  }

  /** Stores the statuses, which are in map order. */
  public CompletableFuture<Void> publish(StageId shuffle, Epoch epoch, List<MapStatus> statuses) {
    return entries.put(key(shuffle, epoch), Codec.ENGINE.encode(statuses));
  }

  /** The statuses, unless the entry has gone missing. */
  public CompletableFuture<Optional<List<MapStatus>>> read(StageId shuffle, Epoch epoch) {
    return entries.get(key(shuffle, epoch)).thenApply(entry -> entry.map(Codec.ENGINE::decode));
  }

  public CompletableFuture<Void> remove(StageId shuffle, Epoch epoch) {
    return entries.delete(key(shuffle, epoch));
  }

  /** Deletes the entries that leaders before {@code term} left behind. */
  public CompletableFuture<Void> sweepBefore(long term) {
    return entries.deleteIf(key -> Long.parseLong(key.substring(0, key.indexOf('/'))) < term);
  }

  private static String key(StageId shuffle, Epoch epoch) {
    return epoch.term() + "/" + epoch.serial() + "/" + shuffle.run() + "/" + shuffle.number();
  }
}
