package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.column.ColumnKeys;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.key.Keys;
import dev.filbert.sort.Merge;
import dev.filbert.storage.Block;
import dev.filbert.storage.ValueWriter;
import dev.filbert.storage.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pairs that a table could not hold, on disk, in parts that each have all the pairs of their
 * keys. Each pair carries its position in the operator's input, so that what is made of the parts
 * can be put in the order that a large enough table would have given.
 */
final class Overflow {
  /** Works on one part, given its pairs of each input. */
  interface PartWork {
    void on(List<PairInput> inputs, Downstream<Object> results) throws Exception;
  }

  private static final int MIN_PARTS = 16;
  private static final int USUAL_PARTS = 64;
  private static final int MAX_PARTS = 256;

  /** Generous, since a part that still does not fit costs another pass. */
  private static final int HEAP_PER_ENCODED_BYTE = 10;

  private final Workspace workspace;
  private final Stash stash;
  private final int depth;
  private final long seed;
  private final int parts;
  private final Block pairs;
  private final Block results;
  private final @Nullable ValueWriter[] writers;
  private long nextPosition;

  /**
   * @param expectedBytes about the encoded size of what tables must hold, or {@link
   *     PairInput#UNKNOWN}
   * @param parent the overflow whose part this one splits further, by a hash of its own
   */
  Overflow(Workspace workspace, int inputs, long expectedBytes, @Nullable Overflow parent) {
    this.workspace = workspace;
    stash = parent == null ? new Stash(workspace) : parent.stash;
    depth = parent == null ? 1 : parent.depth + 1;
    seed = Keys.hash(depth) | 1;
    long needed = expectedBytes * HEAP_PER_ENCODED_BYTE / workspace.tableMemory();
    parts =
        expectedBytes == PairInput.UNKNOWN
            ? USUAL_PARTS
            : (int) Math.max(MIN_PARTS, Math.min(MAX_PARTS, needed));
    writers = new ValueWriter[inputs * parts];
    pairs = workspace.newSpill(writers.length);
    results = workspace.newSpill(parts);
  }

  /** How often the input has been split, this time included. */
  int depth() {
    return depth;
  }

  /** Where the large values among the results wait. It is shared by all depths. */
  Stash stash() {
    return stash;
  }

  /** Takes a pair that came after the table was full. */
  void write(int input, PairBatch batch, Columns positions, int i) {
    long position = positions.size() > 0 ? positions.longAt(i) : nextPosition++;
    write(input, position, batch.keys(), i, batch.values(), i);
  }

  /** Takes only a pair's key, and returns its part. */
  int writeKey(int input, PairBatch batch, int i) {
    return write(input, 0, batch.keys(), i, null, 0);
  }

  /** Takes a key of the table, with one of its values. */
  void write(int input, KeyIndex table, int id, Columns values, int value) {
    write(input, table.positionOf(id), table.keys(), id, values, value);
  }

  /** Works through the parts, and returns the results of each. */
  List<Iterator<Object>> work(PartWork work) throws Exception {
    for (ValueWriter writer : writers) {
      if (writer != null) {
        writer.flush();
      }
    }
    Arrays.fill(writers, null);
    pairs.seal();
    for (int part = 0; part < parts; part++) {
      List<PairInput> inputs = new ArrayList<>();
      for (int bucket = part; bucket < writers.length; bucket += parts) {
        inputs.add(read(bucket));
      }
      ValueWriter writer = open(results, part);
      work.on(inputs, writer::write);
      writer.flush();
    }
    pairs.free();
    results.seal();
    List<Iterator<Object>> byPart = new ArrayList<>();
    for (int part = 0; part < parts; part++) {
      byPart.add(new Values<>(results.read(part), workspace.codec()));
    }
    return byPart;
  }

  /**
   * The same for work whose results are pairs of a rising position and a value: those of all parts,
   * and {@code others}, by position.
   */
  @SuppressWarnings("unchecked")
  Flow<Pair<Object, Object>> workInOrder(PartWork work, List<Pair<Object, Object>> others)
      throws Exception {
    List<Iterator<Pair<Object, Object>>> runs = new ArrayList<>(List.of(others.iterator()));
    work(work).forEach(run -> runs.add((Iterator<Pair<Object, Object>>) (Iterator<?>) run));
    return workspace
        .flow(new Merge(runs, (a, b) -> Long.compare((Long) a, (Long) b)))
        .onEnd(this::free);
  }

  /** Deletes the results. */
  void free() {
    results.free();
  }

  private int write(
      int input, long position, Columns keys, int key, @Nullable Columns values, int value) {
    int part = Keys.partition(ColumnKeys.hash(keys, key, seed), parts);
    int bucket = input * parts + part;
    ValueWriter writer = writers[bucket];
    if (writer == null) {
      writer = open(pairs, bucket);
      writers[bucket] = writer;
    }
    writer.encoder().writeLong(position);
    writer.encoder().write(keys.get(key));
    if (values == null) {
      writer.encoder().writeLong(0);
    } else {
      writer.encoder().write(values.get(value));
    }
    writer.endRecord();
    return part;
  }

  private PairInput read(int bucket) {
    var values = new Values<>(pairs.read(bucket), workspace.codec());
    var batch = new PairBatch(Use.WHOLE);
    var positions = new Columns(Use.WHOLE);
    Iterator<PairBatch> batches =
        new Mapped<>(
            values,
            first -> {
              batch.clear();
              positions.clear();
              for (Object position = first; ; position = values.next()) {
                positions.add(position);
                batch.keys().add(values.next());
                batch.values().add(values.next());
                if (batch.isFull() || batch.values().holdsObjects() || !values.hasNext()) {
                  return batch;
                }
              }
            });
    return PairInput.positioned(workspace.flow(batches), positions, pairs.size(bucket), workspace);
  }

  private ValueWriter open(Block block, int bucket) {
    return new ValueWriter(
        workspace.spillTo(block, bucket),
        ValueWriter.frameSizeFor(parts, workspace.tableMemory() / 4));
  }
}
