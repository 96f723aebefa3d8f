package dev.filbert.io;

import java.io.IOException;
import java.io.RandomAccessFile;

/** The stored bytes of a slice. */
final class SliceStream extends BulkStream {
  private final FileSlice slice;
  private final RandomAccessFile file;
  private long position;

  SliceStream(FileSlice slice) throws IOException {
    this.slice = slice;
    this.file = slice.file().open();
    this.position = slice.start();
    file.seek(position);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (position == slice.end()) {
      return -1;
    }
    int n = file.read(into, offset, (int) Math.min(length, slice.end() - position));
    position += Math.max(n, 0);
    return n;
  }

  @Override
  public int available() {
    return (int) Math.min(slice.end() - position, Integer.MAX_VALUE);
  }

  long bytesRead() {
    return position - slice.start();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
