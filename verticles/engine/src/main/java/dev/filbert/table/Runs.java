package dev.filbert.table;

import dev.filbert.column.Batch;
import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.ColumnFlow;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.storage.Block;
import dev.filbert.storage.ColumnReader;
import dev.filbert.storage.ColumnWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Rows on disk, in runs whose positions rise. Positions are dense, so merging compares nothing: it
 * takes a window of them from each run, and puts each row in its place. As an iterator it gives the
 * positions and rows of each window.
 */
final class Runs implements Iterator<PairBatch> {
  private static final long ENDED = Long.MAX_VALUE;

  private final Workspace workspace;
  private final Block block;
  private final ColumnWriter writer;
  private final List<Run> runs = new ArrayList<>();
  private final PairBatch single = new PairBatch(Use.WHOLE);
  private final int[] places = new int[Batches.MAX_ROWS];
  private final int[] chosen = new int[Batches.MAX_ROWS];
  private final int[] zeroes = new int[Batches.MAX_ROWS];
  private int current;

  Runs(Workspace workspace, int count) {
    this.workspace = workspace;
    block = workspace.newSpill();
    ColumnWriter.Target target =
        (unused, frame, length) -> workspace.spillTo(block, current).accept(frame, length);
    // A frame of each run is held while they are merged.
    writer = new ColumnWriter(1, workspace.tableMemory() / 4 / count, target);
  }

  void add(Columns positions, Columns rows) {
    for (int from = 0; from < rows.size(); from += zeroes.length) {
      writer.write(positions, rows, from, Math.min(zeroes.length, rows.size() - from), zeroes);
    }
  }

  void add(long position, Object row) {
    single.keys().add(position);
    single.values().add(row);
    add(single.keys(), single.values());
    single.clear();
  }

  /** Adds the rows of others, in order. */
  void addAll(Runs others) {
    others.forEachRemaining(window -> add(window.keys(), window.values()));
    others.free();
  }

  void endRun() {
    writer.flush();
    current++;
  }

  Runs seal() {
    endRun();
    block.seal();
    for (int run = 0; run < current; run++) {
      runs.add(new Run(new ColumnReader(block.read(run), workspace.codec())));
    }
    return this;
  }

  /** The rows of up to {@link Batches#MAX_ROWS} positions, by their distance from the first. */
  ValueChains take(long first, int count) {
    workspace.checkNotKilled();
    var window = new ValueChains();
    for (Run run : runs) {
      while (run.head < first + count) {
        int taken = 0;
        for (; run.at < run.rows.size() && run.positions[run.at] < first + count; run.at++) {
          places[taken] = (int) (run.positions[run.at] - first);
          chosen[taken++] = run.at;
        }
        window.add(places, run.rows, chosen, taken);
        run.advance();
      }
    }
    return window;
  }

  /** The merged rows, whose positions are all different. It ends by freeing the runs. */
  <T> Flow<T> rows() {
    var batch = new Batch();
    Flow<Batch> windows =
        workspace.flow(new Mapped<>(this, window -> batch.of(window.values(), window.size())));
    return ColumnFlow.of(windows.onEnd(this::free), workspace);
  }

  void free() {
    block.free();
  }

  @Override
  public boolean hasNext() {
    return least() != ENDED;
  }

  @Override
  public PairBatch next() {
    long first = least();
    ValueChains window = take(first, Batches.MAX_ROWS);
    int[] order = new int[window.values().size()];
    var merged = new PairBatch(new Columns(Layout.LONG, order.length), new Columns(Use.WHOLE));
    merged.keys().resize(order.length);
    for (int place = 0, row = 0; row < order.length; place++) {
      for (int at = window.first(place); at != ValueChains.END; at = window.next(at)) {
        merged.keys().bits()[0][row] = first + place;
        order[row++] = at;
      }
    }
    merged.values().gather(window.values(), order, order.length);
    return merged;
  }

  private long least() {
    long least = ENDED;
    for (Run run : runs) {
      least = Math.min(least, run.head);
    }
    return least;
  }

  private static final class Run {
    final ColumnReader frames;
    long[] positions = {};
    Columns rows = new Columns(Use.WHOLE);
    int at;
    long head;

    Run(ColumnReader frames) {
      this.frames = frames;
      advance();
    }

    void advance() {
      if (at == rows.size() && frames.hasNext()) {
        Columns frame = frames.next();
        positions = frame.bits()[0];
        rows = frame.part(1);
        at = 0;
      }
      head = at == rows.size() ? ENDED : positions[at];
    }
  }
}
