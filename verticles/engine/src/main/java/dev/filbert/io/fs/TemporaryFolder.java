package dev.filbert.io.fs;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;

/**
 * A folder that executors write and read, and that lasts no longer than the process that made it.
 */
public interface TemporaryFolder extends Serializable {
  /**
   * Begins a file.
   *
   * @throws java.nio.file.NoSuchFileException if this process cannot see the folder
   */
  NewFile newFile(String name) throws IOException;

  InputStream read(String name) throws IOException;

  /** Its maker calls this. What it cannot delete is left to whoever next makes a folder here. */
  void remove() throws IOException;
}
