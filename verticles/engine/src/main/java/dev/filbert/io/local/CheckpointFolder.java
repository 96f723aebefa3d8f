package dev.filbert.io.local;

import dev.filbert.io.fs.NewFile;
import dev.filbert.io.fs.TemporaryFolder;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A checkpoint's files on disk. They are not synced, since they do not outlast their run. */
public record CheckpointFolder(String path) implements TemporaryFolder {
  static CheckpointFolder in(Path parent) throws IOException {
    if (!Files.isDirectory(parent)) {
      Files.createDirectories(parent);
    }
    HeldFolder.CHECKPOINT.sweep(parent);
    return new CheckpointFolder(HeldFolder.CHECKPOINT.create(parent).toString());
  }

  @Override
  public NewFile newFile(String name) throws IOException {
    if (!Files.isDirectory(Path.of(path))) {
      throw new NoSuchFileException(path);
    }
    return new AttemptFile(Path.of(path, name), Path.of(path)) {
      @Override
      void sync() {}
    };
  }

  @Override
  public InputStream read(String name) throws IOException {
    return new FileInputStream(Path.of(path, name).toFile());
  }

  @Override
  public void remove() throws IOException {
    HeldFolder.CHECKPOINT.remove(Path.of(path));
  }

  @Override
  public String toString() {
    return path;
  }
}
