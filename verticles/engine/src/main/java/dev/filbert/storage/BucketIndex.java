package dev.filbert.storage;

import java.util.Arrays;

/** Where a block's pieces are. Pieces are numbered from 1, and those of a bucket form a chain. */
final class BucketIndex {
  static final int END = 0;

  private final int[] first;
  private final int[] last;
  private int[] next = new int[4];
  private int[] signedLengths = new int[4];
  private long[] positions = new long[4];
  private int count;

  BucketIndex(int buckets) {
    first = new int[buckets];
    last = new int[buckets];
  }

  void add(int bucket, long position, int length, boolean continues) {
    int piece = ++count;
    if (piece == next.length) {
      next = Arrays.copyOf(next, piece * 2);
      signedLengths = Arrays.copyOf(signedLengths, piece * 2);
      positions = Arrays.copyOf(positions, piece * 2);
    }
    positions[piece] = position;
    signedLengths[piece] = continues ? -length : length;
    if (first[bucket] == END) {
      first[bucket] = piece;
    } else {
      next[last[bucket]] = piece;
    }
    last[bucket] = piece;
  }

  void move(int piece, long position) {
    positions[piece] = position;
  }

  int count() {
    return count;
  }

  int first(int bucket) {
    return first[bucket];
  }

  int next(int piece) {
    return next[piece];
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
    for (int piece = first[bucket]; piece != END; piece = next[piece]) {
      size += length(piece);
    }
    return size;
  }
}
