package dev.filbert.storage;

import static java.util.Objects.requireNonNull;

import dev.filbert.io.local.Folders;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Frames in buckets: written by one thread, sealed, then read by any. It stays in pooled memory
 * while the budget allows, and moves to one file when not. Readers copy a frame at a time under its
 * lock, so it can move or be freed at any moment. No event loop may call it.
 */
public final class Block implements MemoryBudget.Resident {
  private static final int MAX_PAGE_SIZE = 512 << 10;

  private final BlockShelf shelf;
  private final Object family;
  private final BucketIndex index = new BucketIndex();
  private final List<ByteBuf> pages = new ArrayList<>();
  private long reserved;
  private boolean inMemory;
  private @Nullable Path path;
  private @Nullable PieceFile output;
  private long diskBytes;
  private boolean freed;

  Block(BlockShelf shelf, Object family, boolean inMemory) {
    this.shelf = shelf;
    this.family = family;
    this.inMemory = inMemory;
  }

  public void append(int bucket, byte[] frame, int length) {
    try {
      for (int at = 0; at < length; at += Pieces.MAX_SIZE) {
        int piece = Math.min(Pieces.MAX_SIZE, length - at);
        boolean continues = at + piece < length;
        if (inMemory && !makeRoom(piece)) {
          moveToFile();
        }
        long position =
            inMemory
                ? copyToPage(frame, at, piece)
                : file().appendPiece(frame, at, piece, continues);
        index.add(bucket, position, piece, continues);
      }
    } catch (IOException e) {
      throw shelf.scratch().writeFailure(e);
    }
  }

  /** Ends the writing. */
  public synchronized Block seal() {
    index.sort();
    try {
      closeFile();
    } catch (IOException e) {
      throw shelf.scratch().writeFailure(e);
    }
    if (reserved > 0) {
      shelf.budget().admit(this);
    }
    return this;
  }

  /** The encoded bytes in a bucket. */
  public long size(int bucket) {
    return index.size(bucket);
  }

  /** The first bucket from this one on that is not empty, or -1. */
  public int nextFilled(int bucket) {
    return index.nextFilled(bucket);
  }

  /** Where the next frame will start, for {@link #readFrom}. */
  public int nextPiece() {
    return index.count() + 1;
  }

  public Frames read(int bucket) {
    return readFrom(index.first(bucket));
  }

  /** The frames of a bucket, from the one that starts at this piece. */
  public Frames readFrom(int firstPiece) {
    shelf.budget().touch(this);
    return new Frames() {
      private final Frame packed = new Frame();
      private int piece = firstPiece;

      @Override
      public boolean next(Frame into) {
        into.clear();
        for (boolean more = piece != BucketIndex.END; more; piece = index.next(piece)) {
          more = index.continues(piece);
          if (!copyFromPage(piece, into)) {
            packed.clear();
            PieceFile.readPiece(requireNonNull(path), index.position(piece), packed);
            Pieces.unpack(packed.bytes(), 0, into);
          }
        }
        return into.length() > 0;
      }
    };
  }

  /**
   * Packs a bucket's pieces until {@code into} has {@code limit} bytes.
   *
   * @param from where to start: 0, or what the previous call returned
   * @return 0 if the bucket has no more
   */
  int pack(int bucket, int from, int limit, boolean compress, Frame into) {
    Frame raw = new Frame();
    int piece = from == 0 ? index.first(bucket) : from;
    while (piece != BucketIndex.END) {
      raw.clear();
      if (copyFromPage(piece, raw)) {
        Pieces.pack(raw.bytes(), 0, raw.length(), index.continues(piece), compress, into);
      } else {
        PieceFile.readPiece(requireNonNull(path), index.position(piece), into);
      }
      piece = index.next(piece);
      if (into.length() >= limit) {
        break;
      }
    }
    return piece;
  }

  /** Whether it was freed, or its file has been deleted. */
  public synchronized boolean isLost() {
    return freed || (path != null && !Files.exists(path));
  }

  /** Releases its memory and deletes its file. Readers then fail. */
  public synchronized void free() {
    freed = true;
    shelf.budget().forget(this);
    releasePages();
    discardFile();
  }

  @Override
  public Object family() {
    return family;
  }

  @Override
  public synchronized void evict() {
    try {
      if (!freed && inMemory) {
        moveToFile();
        closeFile();
      }
    } catch (IOException e) {
      // Its readers will ask for it to be computed again, and that attempt reports the disk.
      free();
    }
  }

  private boolean makeRoom(int length) {
    if (!pages.isEmpty() && pages.get(pages.size() - 1).writableBytes() >= length) {
      return true;
    }
    int size = (int) Math.max(length, Math.min(MAX_PAGE_SIZE, Long.highestOneBit(reserved) * 2));
    if (!shelf.budget().reserve(size, family)) {
      return false;
    }
    reserved += size;
    pages.add(PooledByteBufAllocator.DEFAULT.directBuffer(size, size));
    return true;
  }

  private long copyToPage(byte[] frame, int offset, int length) {
    ByteBuf page = pages.get(pages.size() - 1);
    long position = ((long) (pages.size() - 1) << 32) | page.writerIndex();
    page.writeBytes(frame, offset, length);
    return position;
  }

  /** Tells whether the piece was in memory. If not, it is in the file, and stays there. */
  private synchronized boolean copyFromPage(int piece, Frame into) {
    if (freed) {
      throw new BlockUnreadableException("The block was freed", null);
    }
    if (inMemory) {
      long position = index.position(piece);
      int at = into.extend(index.length(piece));
      pages
          .get((int) (position >>> 32))
          .getBytes((int) position, into.bytes(), at, index.length(piece));
    }
    return inMemory;
  }

  private void moveToFile() throws IOException {
    Frame raw = new Frame();
    for (int piece = 1; piece <= index.count(); piece++) {
      raw.clear();
      copyFromPage(piece, raw);
      index.move(piece, file().appendPiece(raw.bytes(), 0, raw.length(), index.continues(piece)));
    }
    inMemory = false;
    releasePages();
  }

  private PieceFile file() throws IOException {
    if (output == null) {
      path = shelf.scratch().newPath("block");
      output = new PieceFile(path);
    }
    return output;
  }

  private void closeFile() throws IOException {
    PieceFile closing = output;
    if (closing != null) {
      output = null;
      diskBytes = closing.size();
      shelf.addDiskBytes(diskBytes);
      closing.close();
    }
  }

  private void discardFile() {
    try {
      closeFile();
    } catch (IOException unflushed) {
      // What could not be written was about to be deleted.
    }
    if (path != null) {
      Folders.deleteTree(path);
      shelf.addDiskBytes(-diskBytes);
      diskBytes = 0;
    }
  }

  private void releasePages() {
    pages.forEach(ByteBuf::release);
    pages.clear();
    shelf.budget().release(reserved);
    reserved = 0;
  }
}
