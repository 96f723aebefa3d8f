package dev.filbert.io.fs;

import java.io.IOException;
import java.io.Serializable;
import java.util.Map;

/** A folder of output that no reader sees yet. Attempts add files, and the submitter ends it. */
public interface Draft extends Serializable {
  /** The empty file that marks a folder as a finished job's. */
  String SUCCESS = "_SUCCESS";

  /** The file is stored for good once it is committed, and stays unseen until it is published. */
  NewFile newFile(String name) throws IOException;

  void deleteFile(String name) throws IOException;

  /**
   * Makes these files appear together, under new names (the keys, which may hold slashes), and
   * drops all others.
   */
  void publish(Map<String, String> winners) throws IOException;

  void discard() throws IOException;

  static IOException alreadyExists(Object target) {
    return new IOException(
        ("The output %s already exists. Delete it, choose another path, or ask for"
                + " overwrite() on the sink.")
            .formatted(target));
  }
}
