package dev.filbert.io.fs;

import dev.filbert.WriteId;
import java.io.IOException;
import java.io.Serializable;
import java.util.Map;

/** A folder of output that no reader sees yet. Attempts add files, and the submitter ends it. */
public interface Draft extends Serializable {
  /** Marks a folder as a finished job's. It is empty, or has the name of a {@link WriteId}. */
  String SUCCESS = "_SUCCESS";

  /** The file is stored for good once it is committed, and stays unseen until it is published. */
  NewFile newFile(String name) throws IOException;

  /** Makes this a resumable write's draft, whose id is published with it. It is called first. */
  void sign(WriteId id) throws IOException;

  void deleteFile(String name) throws IOException;

  /**
   * Makes these files appear together, under new names (the keys, which may hold slashes), and
   * drops all others.
   */
  void publish(Map<String, String> winners) throws IOException;

  void discard() throws IOException;

  /** The name of the empty file that tells whose a signed draft is. */
  static String badgeOf(WriteId id) {
    return "write-" + id.name() + "-" + id.tryNumber();
  }

  static boolean isOfLowerTry(String file, WriteId id) {
    return file.matches("write-" + id.name() + "-\\d{1,9}")
        && Integer.parseInt(file.substring(file.lastIndexOf('-') + 1)) < id.tryNumber();
  }

  static IOException alreadyExists(Object target) {
    return new IOException(
        ("The output %s already exists. Delete it, choose another path, or ask for"
                + " overwrite() on the sink.")
            .formatted(target));
  }
}
