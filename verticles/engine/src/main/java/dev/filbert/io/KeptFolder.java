package dev.filbert.io;

import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileSystem;
import dev.filbert.io.fs.NewFile;
import dev.filbert.io.fs.TemporaryFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;

/**
 * The folder of a resumable run's checkpoints. No process holds it and no sweep takes it, so it
 * stays until it is removed.
 *
 * @param prefix starts the names of one checkpoint's files
 */
public record KeptFolder(FileSystem files, String location, String prefix)
    implements TemporaryFolder {
  private static final String SIGN = "/kept";

  /** The run's folder within a user's path. It is not made yet. */
  public static KeptFolder of(String path, String run, String prefix) throws IOException {
    FileSystem files = FileSystems.of(path);
    return new KeptFolder(files, files.locate(path) + "/.filbert-run-v1-" + run, prefix);
  }

  public void create() throws IOException {
    try (NewFile sign = files.newFile(location + SIGN)) {
      sign.commit();
    }
  }

  @Override
  public NewFile newFile(String name) throws IOException {
    find(location + SIGN);
    return files.newFile(location + "/" + prefix + name);
  }

  @Override
  public InputStream read(String name) throws IOException {
    Entry file = find(location + "/" + prefix + name);
    return files.read(file, 0, file.size);
  }

  /** Deletes the files that have the prefix and, if that is empty, the folder. */
  @Override
  public void remove() throws IOException {
    files.delete(
        files.list(location).stream()
            .filter(file -> file.name().startsWith(prefix))
            .map(file -> file.location)
            .toList());
    if (prefix.isEmpty()) {
      files.dropUnfinished(location, any -> true);
      files.delete(List.of(location));
    }
  }

  private Entry find(String file) throws IOException {
    Entry found = files.find(file);
    if (found == null) {
      throw new NoSuchFileException(file);
    }
    return found;
  }

  @Override
  public String toString() {
    return location;
  }
}
