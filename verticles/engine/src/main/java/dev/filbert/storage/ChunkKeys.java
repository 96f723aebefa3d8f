package dev.filbert.storage;

import dev.filbert.id.Address;
import dev.filbert.transport.SharedMap;
import java.util.concurrent.CompletableFuture;

/** The keys of the block store's shared map. They start with the writer, which owns them. */
public final class ChunkKeys {
  private ChunkKeys() {}

  static String of(Address writer, BlockId block, int chunk) {
    return writer.name() + "/" + block.run() + "/" + block.name() + "/" + chunk;
  }

  /** Deletes what a lost writer left in the map. */
  public static CompletableFuture<Void> sweep(SharedMap chunks, Address writer) {
    return chunks.deleteIf(key -> key.startsWith(writer.name() + "/"));
  }
}
