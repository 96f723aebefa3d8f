package dev.filbert.benchmarks.engine;

import dev.filbert.benchmarks.Hashes;

/** A table of fixed capacity from keys that are not negative to sums. */
final class LongSums {
  interface Visitor {
    void visit(long key, long sum);
  }

  /** Each key, complemented so that 0 is an empty slot, followed by its sum. */
  private final long[] slots;

  private final int shift;

  LongSums(int keys) {
    int capacity = Integer.highestOneBit(keys + keys / 3) * 2;
    slots = new long[capacity * 2];
    shift = Long.SIZE - Integer.numberOfTrailingZeros(capacity);
  }

  void add(long key, long value) {
    int slot = find(key);
    slots[slot] = ~key;
    slots[slot + 1] += value;
  }

  long get(long key) {
    return slots[find(key) + 1];
  }

  void forEach(Visitor visitor) {
    for (int slot = 0; slot < slots.length; slot += 2) {
      if (slots[slot] != 0) {
        visitor.visit(~slots[slot], slots[slot + 1]);
      }
    }
  }

  private int find(long key) {
    int slot = (int) ((key * Hashes.GOLDEN) >>> shift) * 2;
    while (slots[slot] != 0 && slots[slot] != ~key) {
      slot = (slot + 2) & (slots.length - 1);
    }
    return slot;
  }
}
