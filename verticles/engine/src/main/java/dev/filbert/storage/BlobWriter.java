package dev.filbert.storage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects frames in a message while they are few, and in the block store from then on. */
public final class BlobWriter implements ValueWriter.Target, AutoCloseable {
  private final Storage storage;
  private final long inlineLimit;
  private final List<byte[]> inline = new ArrayList<>(1);
  private long size;
  private @Nullable Block block;

  /** A blob stays inline if it is smaller than {@code inlineLimit}. */
  public BlobWriter(Storage storage, long inlineLimit) {
    this.storage = storage;
    this.inlineLimit = inlineLimit;
  }

  @Override
  public void accept(byte[] frame, int length) {
    size += length;
    if (size < inlineLimit) {
      inline.add(Arrays.copyOf(frame, length));
      return;
    }
    if (block == null) {
      block = storage.shelf().newBlock(Blob.class);
      for (byte[] earlier : inline) {
        block.append(0, earlier, earlier.length);
      }
      inline.clear();
    }
    block.append(0, frame, length);
  }

  /** See {@link BlockStore#put}. The id is asked for only if the blob is stored. */
  public Blob finish(Supplier<BlockId> id, boolean irreplaceable) {
    return finish(whole -> storage.store().put(id.get(), whole, irreplaceable));
  }

  /** Finishes a blob that only this verticle will read, so it stays out of the shared map. */
  public Blob finishOnShelf(Supplier<BlockId> id) {
    return finish(whole -> storage.store().keep(id.get(), whole));
  }

  private Blob finish(Function<Block, Blob> store) {
    if (block == null) {
      return new Blob.Inline(inline);
    }
    Block whole = block.seal();
    block = null;
    return store.apply(whole);
  }

  /** Frees what was written, unless it was finished. */
  @Override
  public void close() {
    if (block != null) {
      block.free();
    }
  }
}
