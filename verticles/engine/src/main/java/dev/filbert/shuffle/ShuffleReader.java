package dev.filbert.shuffle;

import static java.util.Objects.requireNonNull;

import dev.filbert.flow.Workspace;
import dev.filbert.id.Address;
import dev.filbert.id.RunId;
import dev.filbert.serial.Footprint;
import dev.filbert.storage.BlockId;
import dev.filbert.storage.BlockStore;
import dev.filbert.storage.BlockUnreadableException;
import dev.filbert.storage.BucketStream;
import dev.filbert.storage.Frame;
import dev.filbert.storage.Frames;
import dev.filbert.storage.Storage;
import dev.filbert.table.PairInput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One reducer's frames, in map order, whichever executors hold them. */
public final class ShuffleReader implements Frames {
  /** What the chunks that are being fetched from all servers may take together. */
  private static final int FETCH_WINDOW = 4 << 20;

  private static final int MIN_CHUNK_SIZE = 32 << 10;

  /** Hears that a map output cannot be read, before user code can catch the exception. */
  @FunctionalInterface
  public interface FailureListener {
    void failed(int mapPartition, MapStatus status, BlockUnreadableException cause);
  }

  private final RunId run;
  private final List<MapStatus> statuses;
  private final int reducer;
  private final Storage storage;
  private final Workspace workspace;
  private final FailureListener listener;
  private final Map<Address, BucketStream> streams = new HashMap<>();
  private int map = -1;
  private @Nullable BucketStream stream;
  private Frames current = Frames.of(List.of());

  public ShuffleReader(
      RunId run,
      List<MapStatus> statuses,
      int reducer,
      Storage storage,
      Workspace workspace,
      FailureListener listener) {
    this.run = run;
    this.statuses = statuses;
    this.reducer = reducer;
    this.storage = storage;
    this.workspace = workspace;
    this.listener = listener;
  }

  public PairInput pairs() {
    long bytes = 0;
    for (MapStatus status : statuses) {
      bytes += BucketSize.expand(status.bucketSizes()[reducer]);
    }
    return PairInput.decoded(this, bytes, workspace);
  }

  /** About what the pairs of all reducers take in one table. */
  public long totalHeapBytes() {
    long bytes = 0;
    for (MapStatus status : statuses) {
      bytes = Math.min(Footprint.UNKEEPABLE, bytes + status.heapBytes());
    }
    return bytes;
  }

  @Override
  public boolean next(Frame into) {
    if (map < 0) {
      openStreams();
    }
    try {
      while (!readCurrent(into)) {
        if (!nextMap()) {
          return false;
        }
      }
    } catch (BlockUnreadableException e) {
      listener.failed(map, statuses.get(map), e);
      throw e;
    }
    workspace.costs().shuffleBytesRead += into.length();
    workspace.costs().bytesRead += into.length();
    return true;
  }

  private boolean readCurrent(Frame into) {
    if (stream == null) {
      return false;
    }
    long waited = stream.waitedNanos();
    try {
      return current.next(into);
    } finally {
      workspace.costs().fetchWaitNanos += stream.waitedNanos() - waited;
    }
  }

  private boolean nextMap() {
    stream = null;
    do {
      map = Math.min(map + 1, statuses.size());
    } while (map < statuses.size() && statuses.get(map).bucketSizes()[reducer] == 0);
    if (map == statuses.size()) {
      return false;
    }
    stream = requireNonNull(streams.get(statuses.get(map).server()));
    current = stream.nextBlock();
    return true;
  }

  private void openStreams() {
    Map<Address, List<BlockId>> blocks = new HashMap<>();
    for (MapStatus status : statuses) {
      if (status.bucketSizes()[reducer] != 0) {
        blocks
            .computeIfAbsent(status.server(), server -> new ArrayList<>())
            .add(MapOutputWriter.blockOf(run, status.writer()));
      }
    }
    int chunkSize =
        Math.max(
            MIN_CHUNK_SIZE,
            Math.min(BlockStore.CHUNK_SIZE, FETCH_WINDOW / Math.max(1, blocks.size())));
    blocks.forEach(
        (server, ids) -> streams.put(server, storage.read(server, ids, reducer, chunkSize)));
  }
}
