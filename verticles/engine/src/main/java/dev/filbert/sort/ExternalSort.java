package dev.filbert.sort;

import dev.filbert.Pair;
import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.flow.ColumnFlow;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.storage.Block;
import dev.filbert.storage.ColumnFrame;
import dev.filbert.storage.ColumnWriter;
import dev.filbert.storage.Frame;
import dev.filbert.storage.Frames;
import dev.filbert.storage.ValueWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Sorts pairs by key, stably. What does not fit goes to disk in sorted runs, which are merged. */
public final class ExternalSort {
  /** A run that is being merged holds a frame, packed and unpacked, and a decoded pair. */
  private static final int FRAMES_PER_OPEN_RUN = 4;

  /** Merging may take this much however small the share is, lest it need many passes. */
  private static final int MIN_MERGE_MEMORY = 1 << 20;

  private static final int MAX_READ_AHEAD = 8 << 20;

  private final SortOrder order;
  private final Workspace workspace;
  private final ColumnFrame.Sharing sharing;
  private List<Block> runs = new ArrayList<>();
  private SortBuffer buffer;
  private long spilledBytes;
  private long largestFrame = ValueWriter.FRAME_SIZE;

  private ExternalSort(SortOrder order, Workspace workspace) {
    this.order = order;
    this.workspace = workspace;
    sharing = new ColumnFrame.Sharing(workspace.codec());
    buffer = new SortBuffer(order, workspace);
  }

  /** The pairs of a shuffle, in order. */
  public static Flow<Pair<Object, Object>> of(Frames input, SortOrder order, Workspace workspace) {
    return ColumnFlow.ofRows(
        new Mapped<>(unpacked(input, order, workspace), workspace::watchKeys), true, workspace);
  }

  /** The same for pairs that the attempt computes. */
  public static Flow<Pair<Object, Object>> of(
      Flow<PairBatch> input, SortOrder order, Workspace workspace) throws Exception {
    var sort = new ExternalSort(order, workspace);
    var writer =
        new ColumnWriter(
            1,
            ValueWriter.FRAME_SIZE,
            (bucket, frame, length) -> sort.add(Frames.of(List.of(Arrays.copyOf(frame, length)))));
    int[] toOneBucket = new int[Batches.MAX_ROWS];
    input.pushTo(batch -> writer.write(batch.keys(), batch.values(), 0, batch.size(), toOneBucket));
    writer.flush();
    return ColumnFlow.ofRows(new Unpacking(sort.finish()), false, workspace);
  }

  static Iterator<Columns> unpacked(Frames input, SortOrder order, Workspace workspace) {
    var sort = new ExternalSort(order, workspace);
    sort.add(input);
    return new Unpacking(sort.finish());
  }

  private void add(Frames input) {
    for (List<Frame> some = readSome(input); !some.isEmpty(); some = readSome(input)) {
      workspace.checkNotKilled();
      for (Frame frame : some) {
        var packed = new ColumnFrame(frame, sharing);
        buffer.add(packed);
        largestFrame = Math.max(largestFrame, packed.weightOf(packed.rows - 1));
      }
      some.clear();
      workspace.noteTable(buffer.bytes());
      if (buffer.isFull()) {
        spill();
      }
    }
  }

  private void spill() {
    spilledBytes += buffer.bytes();
    runs.add(write(buffer.sorted()));
    buffer = new SortBuffer(order, workspace);
  }

  private Cursor finish() {
    if (runs.isEmpty()) {
      return buffer.sorted();
    }
    workspace.noteShortage(spilledBytes + buffer.bytes(), 0);
    long openRun = FRAMES_PER_OPEN_RUN * largestFrame;
    if (buffer.bytes() + runs.size() * openRun <= workspace.tableMemory()) {
      // The last run need not go to disk.
      List<Cursor> all = open(runs);
      all.add(buffer.sorted());
      return new MergedRuns(all, order);
    }
    spill();
    int fanIn = (int) Math.max(2, Math.max(MIN_MERGE_MEMORY, workspace.tableMemory()) / openRun);
    while (runs.size() > fanIn) {
      List<Block> longer = new ArrayList<>();
      for (int start = 0; start < runs.size(); start += fanIn) {
        List<Block> group = runs.subList(start, Math.min(runs.size(), start + fanIn));
        longer.add(write(new MergedRuns(open(group), order)));
        group.forEach(Block::free);
      }
      runs = longer;
    }
    return new MergedRuns(open(runs), order);
  }

  /**
   * Frames that are read before any is opened have their descriptions side by side in memory. The
   * sort looks at one of those for each pair, and would otherwise miss a page each time.
   */
  private List<Frame> readSome(Frames input) {
    List<Frame> some = new ArrayList<>();
    long left = Math.min(MAX_READ_AHEAD, workspace.tableMemory() / 16);
    for (Frame frame = new Frame(); left >= 0 && input.next(frame); frame = new Frame()) {
      some.add(frame.trimmed());
      left -= frame.length() + 1024;
    }
    return some;
  }

  private Block write(Cursor pairs) {
    Block run = workspace.newSpill();
    ColumnWriter writer = workspace.spillColumnsTo(run, 1, ValueWriter.FRAME_SIZE);
    for (var batches = new Unpacking(pairs); batches.hasNext(); ) {
      writer.write(batches.next(), 0);
    }
    writer.flush();
    return run.seal();
  }

  private List<Cursor> open(List<Block> runs) {
    List<Cursor> opened = new ArrayList<>();
    for (Block run : runs) {
      opened.add(Cursor.over(run.read(0), sharing));
    }
    return opened;
  }
}
