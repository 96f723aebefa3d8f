package dev.filbert.io.fs;

import dev.filbert.WriteId;
import java.io.IOException;
import java.io.Serializable;

/**
 * One file of output that no reader sees yet. Attempts add pieces, and the submitter joins them.
 */
public interface FileDraft extends Serializable {
  /** Begins a piece, which is never published. */
  NewFile newFile(String name) throws IOException;

  /** As {@link Draft#sign}. */
  void sign(WriteId id) throws IOException;

  /** Where the file system finds a piece that has been committed. */
  String locationOf(String name);

  /** The file itself. Its commit makes it appear, and drops the pieces. */
  NewFile result() throws IOException;

  void discard() throws IOException;
}
