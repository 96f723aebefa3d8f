package dev.filbert.sort;

import java.util.Arrays;

/**
 * Sorts numbers by an unsigned 64-bit key, stably. It starts with the highest digit that differs,
 * so later passes stay in the processor's cache, and most digits need none.
 */
final class RadixSort {
  private static final int MAX_DIGIT_BITS = 11;
  private static final int FEW = 24;

  private final long[] keys;
  private final int[] ids;
  private final long[] spareKeys;
  private final int[] spareIds;
  private final int[] starts;

  RadixSort(long[] keys, int[] ids) {
    this.keys = keys;
    this.ids = ids;
    spareKeys = new long[ids.length];
    spareIds = new int[ids.length];
    starts = new int[Math.min(ids.length, 1 << MAX_DIGIT_BITS)];
  }

  void sort(int from, int to) {
    if (to - from <= FEW) {
      insert(from, to);
      return;
    }
    long varying = 0;
    for (int i = from; i < to; i++) {
      varying |= keys[i] ^ keys[from];
    }
    if (varying == 0) {
      return;
    }
    int bits = Math.min(MAX_DIGIT_BITS, 31 - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(varying) - bits);
    distribute(from, to, shift, (1 << bits) - 1);
    if (Long.numberOfTrailingZeros(varying) >= shift) {
      return;
    }
    // A digit that many keys share is sorted alone, and the stretches between those in one go.
    int settled = from;
    for (int i = from; i + FEW < to; i++) {
      long digit = keys[i] >>> shift;
      if (keys[i + FEW] >>> shift == digit) {
        insert(settled, i);
        for (settled = i + FEW; settled < to && keys[settled] >>> shift == digit; ) {
          settled++;
        }
        sort(i, settled);
        i = settled - 1;
      }
    }
    insert(settled, to);
  }

  private void distribute(int from, int to, int shift, int mask) {
    Arrays.fill(starts, 0, mask + 1, 0);
    for (int i = from; i < to; i++) {
      starts[(int) (keys[i] >>> shift) & mask]++;
    }
    for (int digit = 0, start = from; digit <= mask; digit++) {
      int size = starts[digit];
      starts[digit] = start;
      start += size;
    }
    for (int i = from; i < to; i++) {
      int at = starts[(int) (keys[i] >>> shift) & mask]++;
      spareKeys[at] = keys[i];
      spareIds[at] = ids[i];
    }
    System.arraycopy(spareKeys, from, keys, from, to - from);
    System.arraycopy(spareIds, from, ids, from, to - from);
  }

  private void insert(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long key = keys[i];
      int id = ids[i];
      int at = i;
      for (; at > from && Long.compareUnsigned(keys[at - 1], key) > 0; at--) {
        keys[at] = keys[at - 1];
        ids[at] = ids[at - 1];
      }
      keys[at] = key;
      ids[at] = id;
    }
  }
}
