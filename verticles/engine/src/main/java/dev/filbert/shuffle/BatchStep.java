package dev.filbert.shuffle;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;

/**
 * Gathers pairs into batches. It is small, so that the JIT inlines it and never builds the pair.
 */
final class BatchStep implements Downstream<Pair<Object, Object>> {
  private static final int MAX_WAITING_STRING = 256;

  private final PairBatch batch;
  private final Downstream<PairBatch> next;

  BatchStep(PairBatch batch, Downstream<PairBatch> next) {
    this.batch = batch;
    this.next = next;
  }

  @Override
  public void accept(Pair<Object, Object> pair) throws Exception {
    requireNonNull(pair, "A function before this shuffle gave null in place of a Pair");
    batch.keys().add(pair.key());
    batch.values().add(pair.value());
    if (batch.size() == PairBatch.MAX_SIZE || !canWait(batch.keys()) || !canWait(batch.values())) {
      next.accept(batch);
      batch.clear();
    }
  }

  /** Anything else may be large, or be changed by the function that made it. */
  private static boolean canWait(Column column) {
    if (!column.holdsObjects()) {
      return true;
    }
    Object last = column.objectAt(column.size() - 1);
    return last instanceof String text
        ? text.length() <= MAX_WAITING_STRING
        : last instanceof Integer;
  }
}
