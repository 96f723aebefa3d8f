package dev.filbert.table;

import dev.filbert.column.ColumnKeys;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.key.Keys;
import dev.filbert.storage.Block;
import dev.filbert.storage.ColumnReader;
import dev.filbert.storage.ColumnWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pairs that a table could not hold, on disk, in parts that each have all the pairs of their
 * keys. Each pair carries its position in the operator's input, so that what is made of the parts
 * can be put in the order that a large enough table would have given.
 */
final class Overflow {
  /** Works on one part, given its pairs of each input, and adds what comes of it to the results. */
  interface PartWork {
    void on(List<PairInput> inputs) throws Exception;
  }

  private static final int MIN_PARTS = 16;
  private static final int USUAL_PARTS = 64;
  private static final int MAX_PARTS = 256;

  /** Generous, since a part that still does not fit costs another pass. */
  private static final int HEAP_PER_ENCODED_BYTE = 10;

  /** Where the large values among the results wait. It is shared by all depths. */
  final Stash stash;

  /** How often the input has been split, this time included. */
  final int depth;

  /** Its first run is for what is known before the parts are worked on. */
  final Runs results;

  private final Workspace workspace;
  private final int inputs;
  private final int parts;
  private final Block pairs;
  private final ColumnWriter writer;
  private final Columns placed = new Columns(Use.WHOLE);
  private final Columns counted = new Columns(Layout.LONG, 0);
  private long nextPosition;
  private long[] hashes = {};
  private int[] buckets = {};

  /**
   * @param expectedBytes about the encoded size of what tables must hold, or {@link
   *     PairInput#UNKNOWN}
   * @param parent the overflow whose part this one splits further, by a hash of its own
   */
  Overflow(Workspace workspace, int inputs, long expectedBytes, @Nullable Overflow parent) {
    this.workspace = workspace;
    this.inputs = inputs;
    stash = parent == null ? new Stash(workspace) : parent.stash;
    depth = parent == null ? 1 : parent.depth + 1;
    long needed = expectedBytes * HEAP_PER_ENCODED_BYTE / workspace.tableMemory();
    parts =
        expectedBytes == PairInput.UNKNOWN
            ? USUAL_PARTS
            : (int) Math.max(MIN_PARTS, Math.min(MAX_PARTS, needed));
    pairs = workspace.newSpill();
    // One input is written at a time.
    writer = workspace.spillColumnsTo(pairs, inputs * parts, workspace.tableMemory() / 8 * inputs);
    results = new Runs(workspace, parts + 1);
  }

  long nextPosition() {
    return nextPosition;
  }

  /** The positions of a batch that came after the table was full: its own, or the next ones. */
  Columns positionsOf(PairBatch batch, Columns own) {
    if (own.size() > 0) {
      return own;
    }
    counted.resize(batch.size());
    for (int i = 0; i < batch.size(); i++) {
      counted.bits()[0][i] = nextPosition++;
    }
    return counted;
  }

  /** Takes pairs or, if there are {@code ids}, those whose keys are {@link KeyIndex#ABSENT}. */
  void write(int input, Columns positions, Columns keys, Columns values, int @Nullable [] ids) {
    int count = keys.size();
    if (hashes.length < count) {
      hashes = new long[count];
      buckets = new int[count];
    }
    ColumnKeys.hashes(keys, Keys.hash(depth) | 1, hashes);
    for (int i = 0; i < count; i++) {
      boolean isHeld = ids != null && ids[i] != KeyIndex.ABSENT;
      buckets[i] = isHeld ? -1 : input * parts + Keys.partition(hashes[i], parts);
    }
    writer.write(keys, placed.pair(positions, values), 0, count, buckets);
    // Kept, they would keep a table that has been let go of.
    placed.pair(counted, counted);
  }

  /** Works through the parts, each of which adds a run to the results. */
  Runs work(PartWork work) throws Exception {
    writer.flush();
    pairs.seal();
    for (int part = 0; part < parts; part++) {
      List<PairInput> read = new ArrayList<>();
      for (int input = 0; input < inputs; input++) {
        read.add(read(input * parts + part));
      }
      results.endRun();
      work.on(read);
    }
    pairs.free();
    return results.seal();
  }

  private PairInput read(int bucket) {
    var positions = new Columns(Layout.LONG, 0);
    Iterator<PairBatch> batches =
        new Mapped<>(
            new ColumnReader(pairs.read(bucket), workspace.codec()),
            rows -> {
              Columns rest = rows.part(1);
              positions.resize(rows.size());
              System.arraycopy(rest.bits()[0], 0, positions.bits()[0], 0, rows.size());
              return new PairBatch(rows.part(0), rest.part(1));
            });
    return PairInput.positioned(workspace.flow(batches), positions, pairs.size(bucket), workspace);
  }
}
