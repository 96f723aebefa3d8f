package dev.filbert.storage;

import java.util.Arrays;

/**
 * Where a block's pieces are. They are numbered from 1, and once they are sorted those of a bucket
 * follow each other, so an empty bucket takes nothing.
 */
final class BucketIndex {
  static final int END = 0;

  private int[] buckets = new int[2];
  private int[] signedLengths = new int[2];
  private long[] positions = new long[2];
  private int count;

  void add(int bucket, long position, int length, boolean continues) {
    int piece = ++count;
    if (piece == buckets.length) {
      buckets = Arrays.copyOf(buckets, piece * 2);
      signedLengths = Arrays.copyOf(signedLengths, piece * 2);
      positions = Arrays.copyOf(positions, piece * 2);
    }
    buckets[piece] = bucket;
    positions[piece] = position;
    signedLengths[piece] = continues ? -length : length;
  }

  /** Comes before any reading, unless there is only one bucket, whose pieces keep their numbers. */
  void sort() {
    long[] order = new long[count + 1];
    for (int piece = 1; piece <= count; piece++) {
      order[piece] = (long) buckets[piece] << 32 | piece;
    }
    Arrays.sort(order);
    int[] lengths = new int[order.length];
    buckets = new int[order.length];
    for (int piece = 1; piece <= count; piece++) {
      buckets[piece] = (int) (order[piece] >>> 32);
      lengths[piece] = signedLengths[(int) order[piece]];
      order[piece] = positions[(int) order[piece]];
    }
    signedLengths = lengths;
    positions = order;
  }

  void move(int piece, long position) {
    positions[piece] = position;
  }

  int count() {
    return count;
  }

  /** The first bucket from this one on that has a piece, or -1. */
  int nextFilled(int bucket) {
    int piece = firstFrom(bucket);
    return piece > count ? -1 : buckets[piece];
  }

  int first(int bucket) {
    int piece = firstFrom(bucket);
    return piece <= count && buckets[piece] == bucket ? piece : END;
  }

  int next(int piece) {
    return piece < count && buckets[piece + 1] == buckets[piece] ? piece + 1 : END;
  }

  long position(int piece) {
    return positions[piece];
  }

  int length(int piece) {
    return Math.abs(signedLengths[piece]);
  }

  /** Whether the next piece belongs to the same frame. */
  boolean continues(int piece) {
    return signedLengths[piece] < 0;
  }

  long size(int bucket) {
    long size = 0;
    for (int piece = first(bucket); piece != END; piece = next(piece)) {
      size += length(piece);
    }
    return size;
  }

  private int firstFrom(int bucket) {
    int low = 1;
    for (int high = count; low <= high; ) {
      int middle = (low + high) >>> 1;
      if (buckets[middle] < bucket) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
}
