package dev.filbert.shuffle;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Columns;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.id.Address;
import dev.filbert.id.RunId;
import dev.filbert.storage.BlockId;
import dev.filbert.storage.BlockStore;
import dev.filbert.storage.BlockUnreadableException;
import dev.filbert.storage.BucketStream;
import dev.filbert.storage.ColumnReader;
import dev.filbert.storage.Frame;
import dev.filbert.storage.Frames;
import dev.filbert.storage.Storage;
import dev.filbert.table.PairInput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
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
  private final MapOutputs outputs;
  private final int[] maps;
  private final int reducer;
  private final Storage storage;
  private final Workspace workspace;
  private final FailureListener listener;
  private final Map<Address, BucketStream> streams = new HashMap<>();
  private int at = -1;
  private @Nullable BucketStream stream;
  private Frames current = Frames.of(List.of());

  public ShuffleReader(
      RunId run,
      MapOutputs outputs,
      int reducer,
      Storage storage,
      Workspace workspace,
      FailureListener listener) {
    this.run = run;
    this.outputs = outputs;
    maps = outputs.mapsFor(reducer);
    this.reducer = reducer;
    this.storage = storage;
    this.workspace = workspace;
    this.listener = listener;
  }

  /** {@code watched} tells whether the attempt's hot key may be among them. */
  public PairInput pairs(boolean watched) {
    Iterator<Columns> lists = new ColumnReader(this, workspace.codec());
    return PairInput.decoded(
        watched ? new Mapped<>(lists, workspace::watchKeys) : lists,
        outputs.bytesFor(reducer),
        workspace);
  }

  /** About what the pairs of all reducers take in one table. */
  public long totalHeapBytes() {
    return outputs.heapBytes();
  }

  @Override
  public boolean next(Frame into) {
    if (at < 0) {
      openStreams();
    }
    try {
      while (!readCurrent(into)) {
        if (!nextMap()) {
          return false;
        }
      }
    } catch (BlockUnreadableException e) {
      listener.failed(maps[at], outputs.status(maps[at]), e);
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
    at = Math.min(at + 1, maps.length);
    if (at == maps.length) {
      return false;
    }
    stream = requireNonNull(streams.get(outputs.status(maps[at]).server()));
    current = stream.nextBlock();
    return true;
  }

  private void openStreams() {
    Map<Address, List<BlockId>> blocks = new HashMap<>();
    for (int map : maps) {
      MapStatus status = outputs.status(map);
      blocks
          .computeIfAbsent(status.server(), server -> new ArrayList<>())
          .add(MapOutputWriter.blockOf(run, status.writer()));
    }
    int chunkSize =
        Math.max(
            MIN_CHUNK_SIZE,
            Math.min(BlockStore.CHUNK_SIZE, FETCH_WINDOW / Math.max(1, blocks.size())));
    blocks.forEach(
        (server, ids) -> streams.put(server, storage.read(server, ids, reducer, chunkSize)));
  }
}
