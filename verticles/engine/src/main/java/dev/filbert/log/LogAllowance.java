package dev.filbert.log;

/** How fast one run may log in one process: a burst, and then a steady rate. Thread-safe. */
public final class LogAllowance {
  static final int BURST = 1 << 20;

  /** 64 KiB a second. */
  private static final long NANOS_PER_BYTE = 1_000_000_000 >> 16;

  /** When all that was taken has been earned. */
  private long settled = System.nanoTime();

  synchronized boolean take(int bytes) {
    long now = System.nanoTime();
    long debt = Math.max(0, settled - now) + bytes * NANOS_PER_BYTE;
    if (debt > BURST * NANOS_PER_BYTE) {
      return false;
    }
    settled = now + debt;
    return true;
  }
}
