package dev.filbert.table;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import dev.filbert.column.PairBatch;
import dev.filbert.flow.Downstream;

/**
 * Gathers pairs into batches. It is small, so that the JIT inlines it and never builds the pair.
 */
final class BatchStep implements Downstream<Pair<Object, Object>> {
  private final PairBatch batch;
  private final Downstream<PairBatch> next;

  BatchStep(PairBatch batch, Downstream<PairBatch> next) {
    this.batch = batch;
    this.next = next;
  }

  @Override
  public void accept(Pair<Object, Object> pair) throws Exception {
    requireNonNull(pair, "A function before this shuffle gave null in place of a Pair");
    batch.keys().addWaiting(pair.key());
    batch.values().addWaiting(pair.value());
    if (batch.isFull()) {
      next.accept(batch);
      batch.clear();
    }
  }
}
