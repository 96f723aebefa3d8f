package dev.filbert.column;

/**
 * Pairs on their way into a table or a shuffle. Working on many at once lets the processor wait for
 * their cache misses together, which is most of what a large table costs.
 */
public record PairBatch(Columns keys, Columns values) {
  /** An empty one, which keeps all of each key, and what {@code use} names of each value. */
  public PairBatch(Use use) {
    this(new Columns(Use.WHOLE), new Columns(use));
  }

  public int size() {
    return keys.size();
  }

  /** Whether it must be handed on before another pair is made. */
  public boolean isFull() {
    return isFull(keys, values);
  }

  public void clear() {
    keys.clear();
    values.clear();
  }

  static boolean isFull(Columns keys, Columns values) {
    return keys.size == Batches.MAX_ROWS || keys.weight + values.weight > Columns.MAX_WEIGHT;
  }
}
