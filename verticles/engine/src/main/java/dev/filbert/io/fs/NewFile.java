package dev.filbert.io.fs;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** A file that is being written. Closing it without a {@link #commit} leaves nothing. */
public abstract class NewFile extends OutputStream {
  /** Stores the file for good. It fails if any write has. */
  public abstract void commit() throws IOException;

  @Override
  public abstract void write(byte[] bytes, int offset, int length) throws IOException;

  @Override
  public final void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public abstract void close() throws IOException;

  /** A stream for a writer that closes what it is given. Close it, and then commit. */
  public final OutputStream buffered() {
    return new BufferedOutputStream(this, 64 << 10) {
      @Override
      public void close() throws IOException {
        flush();
      }
    };
  }
}
