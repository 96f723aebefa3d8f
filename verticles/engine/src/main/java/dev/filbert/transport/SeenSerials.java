package dev.filbert.transport;

import java.util.BitSet;

/** The serial numbers that one sender has used. Those far below its highest count as used. */
final class SeenSerials {
  static final int WINDOW = 1 << 16;

  private final BitSet ring = new BitSet();
  private long highest = -1;

  /** Returns whether the number is new. */
  boolean add(long serial) {
    for (long next = Math.max(highest, serial - WINDOW) + 1; next <= serial; next++) {
      ring.clear((int) (next % WINDOW));
    }
    highest = Math.max(highest, serial);
    int slot = (int) (serial % WINDOW);
    if (serial <= highest - WINDOW || ring.get(slot)) {
      return false;
    }
    ring.set(slot);
    return true;
  }
}
