package dev.filbert.storage;

import dev.filbert.io.fs.TemporaryFolder;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Frames in a file, compressed and checksummed. It uses no channel, because interrupting a task
 * would close one.
 */
public final class PieceFile implements Closeable {
  private final OutputStream out;
  private final Frame packed = new Frame();
  private long size;

  public PieceFile(Path path) throws IOException {
    this(new BufferedOutputStream(new FileOutputStream(path.toFile()), 1 << 16));
  }

  public PieceFile(OutputStream out) {
    this.out = out;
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

  /** The frames of a file that has {@code size} bytes. It is open only while some are left. */
  public static final class Reader implements Frames, Closeable {
    private final TemporaryFolder folder;
    private final String name;
    private final Frame packed = new Frame();
    private @Nullable DataInputStream in;
    private long left;

    public Reader(TemporaryFolder folder, String name, long size) {
      this.folder = folder;
      this.name = name;
      left = size;
    }

    @Override
    public boolean next(Frame into) {
      into.clear();
      try {
        for (boolean more = left > 0; more; left -= packed.length()) {
          in = in == null ? new DataInputStream(folder.read(name)) : in;
          packed.clear();
          readPiece(in, packed);
          more = Pieces.unpack(packed.bytes(), 0, into);
        }
        if (left == 0) {
          close();
        }
      } catch (IOException e) {
        throw new BlockUnreadableException("Cannot read " + folder + "/" + name, e);
      }
      return into.length() > 0;
    }

    @Override
    public void close() throws IOException {
      if (in != null) {
        in.close();
      }
    }
  }

  /** Appends a piece as it is stored. The file is opened each time, so no descriptor is held. */
  static void readPiece(Path path, long position, Frame into) {
    try (var file = new RandomAccessFile(path.toFile(), "r")) {
      file.seek(position);
      readPiece(file, into);
    } catch (IOException e) {
      throw new BlockUnreadableException("Cannot read " + path, e);
    }
  }

  private static void readPiece(DataInput in, Frame into) throws IOException {
    int start = into.extend(Pieces.HEADER);
    in.readFully(into.bytes(), start, Pieces.HEADER);
    int stored = Pieces.packedLength(into.bytes(), start) - Pieces.HEADER;
    int body = into.extend(stored);
    in.readFully(into.bytes(), body, stored);
  }
}
