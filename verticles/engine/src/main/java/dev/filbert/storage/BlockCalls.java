package dev.filbert.storage;

import dev.filbert.transport.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What block servers ask of each other. */
final class BlockCalls {
  private BlockCalls() {}

  /**
   * Asks for about {@code limit} bytes of one bucket of these blocks, from {@code piece} of the
   * first.
   */
  record Fetch(List<BlockId> blocks, int bucket, int piece, int limit, boolean compress)
      implements Message {}

  /**
   * Packed pieces.
   *
   * @param ends where in {@code pieces} each block that is now complete ends
   * @param piece where to go on in the block after those
   * @param failure why that block cannot be read, if it cannot
   */
  record Chunk(byte[] pieces, int[] ends, int piece, @Nullable String failure) implements Message {}

  /** Asks a writer to remove a block from the block store. It answers with the same message. */
  record Discard(BlockId block) implements Message {}
}
