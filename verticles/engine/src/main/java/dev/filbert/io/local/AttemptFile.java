package dev.filbert.io.local;

import dev.filbert.io.fs.NewFile;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One attempt's output. It is on the disk once committed, and its errors name the folder. */
class AttemptFile extends NewFile {
  private final FileOutputStream out;
  private final Path file;
  private final Path target;
  private boolean broken;
  private boolean committed;

  AttemptFile(Path file, Path target) throws IOException {
    this.file = file;
    this.target = target;
    try {
      this.out = new FileOutputStream(file.toFile());
    } catch (IOException e) {
      throw new IOException(
          "Cannot write to %s, whose parent every executor must share: %s"
              .formatted(target, e.getMessage()),
          e);
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      throw failed(e);
    }
  }

  @Override
  public void commit() throws IOException {
    if (broken) {
      throw new IOException("Cannot write to " + target + ": an earlier write has failed");
    }
    try (out) {
      sync();
    } catch (IOException e) {
      throw failed(e);
    }
    committed = true;
  }

  void sync() throws IOException {
    out.getFD().sync();
  }

  @Override
  public void close() throws IOException {
    try (out) {
      // A device, such as /dev/null, is not this class's to delete.
      if (!committed && Files.isRegularFile(file)) {
        Files.deleteIfExists(file);
      }
    }
  }

  private IOException failed(IOException cause) {
    broken = true;
    return new IOException("Cannot write to " + target + ": " + cause.getMessage(), cause);
  }
}
