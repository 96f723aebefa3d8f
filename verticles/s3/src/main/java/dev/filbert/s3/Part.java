package dev.filbert.s3;

import dev.filbert.io.fs.BulkStream;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import software.amazon.awssdk.core.sync.RequestBody;

/** Bytes that wait on disk to be sent, so that any number of uploads take next to no memory. */
final class Part implements Closeable {
  private final File name = Files.createTempFile("filbert-s3-", null).toFile();
  private final RandomAccessFile file = new RandomAccessFile(name, "rw");

  /** Where an open file can be deleted, even a killed process leaves none. */
  private final boolean deleted = name.delete();

  private int size;

  Part() throws IOException {}

  int size() {
    return size;
  }

  void append(byte[] bytes, int offset, int length) throws IOException {
    try {
      file.write(bytes, offset, length);
    } catch (IOException e) {
      throw new IOException(
          "Cannot hold an upload in " + name.getParent() + ": " + e.getMessage(), e);
    }
    size += length;
  }

  /** It can be sent any number of times. */
  RequestBody body() {
    return RequestBody.fromContentProvider(this::stream, size, "application/octet-stream");
  }

  private InputStream stream() {
    return new BulkStream() {
      private long position;

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        file.seek(position);
        int count = file.read(into, offset, length);
        position += Math.max(count, 0);
        return count;
      }
    };
  }

  @Override
  public void close() throws IOException {
    file.close();
    if (!deleted) {
      Files.deleteIfExists(name.toPath());
    }
  }
}
