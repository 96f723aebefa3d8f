package dev.filbert.storage;

/** The same bucket of several blocks, in their order. */
@FunctionalInterface
public interface BucketStream {
  /** The frames of the next block. Those of the one before must have been read to their end. */
  Frames nextBlock();

  /** How long the reader has waited for the network. */
  default long waitedNanos() {
    return 0;
  }
}
