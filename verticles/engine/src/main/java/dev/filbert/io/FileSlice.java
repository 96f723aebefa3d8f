package dev.filbert.io;

import java.io.Serializable;

/** The bytes of a file from {@code start} up to but not including {@code end}. */
public final class FileSlice implements Serializable {
  // Not a record, since deserialising the first record spins classes that start-up pays for.
  private static final long serialVersionUID = 1;

  private final InputFile file;
  private final long start;
  private final long end;

  public FileSlice(InputFile file, long start, long end) {
    this.file = file;
    this.start = start;
    this.end = end;
  }

  public static FileSlice whole(InputFile file) {
    return new FileSlice(file, 0, file.size());
  }

  public InputFile file() {
    return file;
  }

  public long start() {
    return start;
  }

  public long end() {
    return end;
  }
}
