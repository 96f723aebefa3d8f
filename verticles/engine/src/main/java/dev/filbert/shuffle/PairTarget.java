package dev.filbert.shuffle;

/** Where a table puts the pairs that it cannot hold. */
interface PairTarget {
  void write(Column keys, Column values);
}
