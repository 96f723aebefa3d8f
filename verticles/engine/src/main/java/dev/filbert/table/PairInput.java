package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.ColumnFlow;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Specializer;
import dev.filbert.flow.Workspace;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pairs for a table: decoded from frames, or computed within the attempt. */
public final class PairInput {
  /** The size of pairs that are computed within the attempt. */
  static final long UNKNOWN = -1;

  private static final Columns NO_POSITIONS = new Columns(Use.WHOLE);

  private final Flow<Pair<Object, Object>> pairs;
  private final @Nullable Flow<PairBatch> decodedBatches;
  private final long bytes;
  private Use valueUse = Use.WHOLE;

  /** Where each pair of the current batch came in its operator's input, if it has been spilled. */
  Columns positions = NO_POSITIONS;

  private PairInput(
      Flow<Pair<Object, Object>> pairs, @Nullable Flow<PairBatch> decodedBatches, long bytes) {
    this.pairs = pairs;
    this.decodedBatches = decodedBatches;
    this.bytes = bytes;
  }

  /** Its batches keep only what {@code valueUse} names of each value. */
  public static PairInput computed(Flow<Pair<Object, Object>> pairs, Use valueUse) {
    var input = new PairInput(pairs, null, UNKNOWN);
    input.valueUse = valueUse;
    return input;
  }

  static PairInput positioned(
      Flow<PairBatch> batches, Columns positions, long bytes, Workspace workspace) {
    var input = new PairInput(workspace.flow(Collections.emptyIterator()), batches, bytes);
    input.positions = positions;
    return input;
  }

  /** The pairs that a {@code ColumnWriter} wrote. {@code bytes} is about their encoded size. */
  public static PairInput decoded(Iterator<Columns> lists, long bytes, Workspace workspace) {
    Iterator<PairBatch> batches =
        new Mapped<>(
            lists,
            rows -> {
              workspace.costs().recordsRead += rows.size();
              return new PairBatch(rows.part(0), rows.part(1));
            });
    return new PairInput(ColumnFlow.ofRows(lists, true, workspace), workspace.flow(batches), bytes);
  }

  public Flow<Pair<Object, Object>> pairs() {
    return pairs;
  }

  public long bytes() {
    return bytes;
  }

  /** The size of all their pairs, if each is known. */
  public static long bytesOf(List<PairInput> inputs) {
    long total = 0;
    for (PairInput input : inputs) {
      if (!input.isDecoded()) {
        return UNKNOWN;
      }
      total += input.bytes;
    }
    return total;
  }

  /** Whether they stay as they are, so that a table need not copy them. */
  boolean isSettled() {
    return isDecoded() || pairs.isSettled();
  }

  /** Whether they were decoded for this reader, so that nothing else refers to them. */
  boolean isDecoded() {
    return decodedBatches != null;
  }

  /**
   * The pairs in one batch that is refilled. When pulled it holds one, so none is computed early.
   */
  public Flow<PairBatch> batches() {
    var batch = new PairBatch(valueUse);
    Flow<PairBatch> computed =
        Flow.of(
            next -> {
              if (pairs instanceof ColumnFlow<?> columns) {
                columns.collectTo(batch, next);
              } else {
                pairs.pushTo(Specializer.create(BatchStep.class, batch, next));
              }
              if (batch.size() > 0) {
                next.accept(batch);
              }
            },
            () ->
                new Mapped<>(
                    pairs.iterator(),
                    pair -> {
                      batch.clear();
                      batch.keys().add(pair.key());
                      batch.values().add(pair.value());
                      return batch;
                    }));
    return decodedBatches == null ? computed : Flow.either(decodedBatches, computed);
  }
}
