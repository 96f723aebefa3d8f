package dev.filbert.storage;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/**
 * Frames in a file, compressed and checksummed. It uses no channel, because interrupting a task
 * would close one.
 */
public final class PieceFile implements Closeable {
  private final OutputStream out;
  private final Frame packed = new Frame();
  private long size;

  public PieceFile(Path path) throws IOException {
    out = new java.io.BufferedOutputStream(new FileOutputStream(path.toFile()), 1 << 16);
  }

  public long size() {
    return size;
  }

  public void append(byte[] frame, int length) throws IOException {
    for (int at = 0; at < length; at += Pieces.MAX_SIZE) {
      int piece = Math.min(Pieces.MAX_SIZE, length - at);
      appendPiece(frame, at, piece, at + piece < length);
    }
  }

  /** Returns where the piece starts. */
  long appendPiece(byte[] raw, int offset, int length, boolean continues) throws IOException {
    packed.clear();
    Pieces.pack(raw, offset, length, continues, true, packed);
    out.write(packed.bytes(), 0, packed.length());
    size += packed.length();
    return size - packed.length();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }

  /** The frames of a file that has {@code size} bytes. */
  public static Frames read(Path path, long size) {
    return new Frames() {
      private final Frame packed = new Frame();
      private long position;

      @Override
      public boolean next(Frame into) {
        into.clear();
        for (boolean more = position < size; more; position += packed.length()) {
          packed.clear();
          readPiece(path, position, packed);
          more = Pieces.unpack(packed.bytes(), 0, into);
        }
        return into.length() > 0;
      }
    };
  }

  /** Appends a piece as it is stored. The file is opened each time, so no descriptor is held. */
  static void readPiece(Path path, long position, Frame into) {
    try (var file = new RandomAccessFile(path.toFile(), "r")) {
      file.seek(position);
      int start = into.extend(Pieces.HEADER);
      file.readFully(into.bytes(), start, Pieces.HEADER);
      int stored = Pieces.packedLength(into.bytes(), start) - Pieces.HEADER;
      int body = into.extend(stored);
      file.readFully(into.bytes(), body, stored);
    } catch (IOException e) {
      throw new BlockUnreadableException("Cannot read " + path, e);
    }
  }
}
