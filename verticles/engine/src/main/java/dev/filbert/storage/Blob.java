package dev.filbert.storage;

import dev.filbert.id.Address;
import java.util.List;

/** Frames on their way to another verticle: in the message itself, or in the block store. */
public sealed interface Blob {
  /** The encoded size in bytes. */
  long size();

  record Inline(List<byte[]> frames) implements Blob {
    @Override
    public long size() {
      long size = 0;
      for (byte[] frame : frames) {
        size += frame.length;
      }
      return size;
    }
  }

  /**
   * A block that {@code writer} stored.
   *
   * @param chunks how many chunks are in the shared map; none if the block waits with its writer
   */
  record Stored(BlockId block, Address writer, int chunks, long size) implements Blob {}
}
