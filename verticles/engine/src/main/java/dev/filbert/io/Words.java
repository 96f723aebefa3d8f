package dev.filbert.io;

/** Searches bytes eight at a time. */
final class Words {
  static final long ONES = 0x0101010101010101L;

  private Words() {}

  /** Sets the top bit of the lowest zero byte, and of none below it. */
  static long lowestZeroByte(long word) {
    return (word - ONES) & ~word & (ONES << 7);
  }
}
