package dev.filbert.formats;

import dev.filbert.io.FileSink;
import dev.filbert.serial.Unchecked;
import java.io.ByteArrayOutputStream;
import java.util.Iterator;

/** A partition's records as text without a header, in pieces that end with a record. */
record Chunks<T>(Iterator<T> records, FileSink.Joinable<T> format) implements Iterator<byte[]> {
  private static final int SIZE = 64 << 10;

  @Override
  public boolean hasNext() {
    return records.hasNext();
  }

  @Override
  public byte[] next() {
    var out = new ByteArrayOutputStream();
    Iterator<T> untilFull =
        new Iterator<>() {
          @Override
          public boolean hasNext() {
            return out.size() < SIZE && records.hasNext();
          }

          @Override
          public T next() {
            return records.next();
          }
        };
    try {
      format.writeMore(untilFull, out);
    } catch (Exception e) {
      throw Unchecked.rethrow(e);
    }
    return out.toByteArray();
  }
}
