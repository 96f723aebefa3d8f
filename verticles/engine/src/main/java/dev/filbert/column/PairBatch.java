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

  /** See {@link Columns#slice}. */
  public PairBatch slice(int from, int most) {
    return from == 0 && most >= size()
        ? this
        : new PairBatch(keys.slice(from, most), values.slice(from, most));
  }

  public void clear() {
    keys.clear();
    values.clear();
  }

  static boolean isFull(Columns keys, Columns values) {
    return keys.size == Batches.MAX_ROWS || keys.weight + values.weight > Columns.MAX_WEIGHT;
  }
}
