package dev.filbert.io.fs;

import dev.filbert.WriteId;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;

/**
 * Where files lie. It asks only for what an object store can do, so there is no seek, rename or
 * lock. A location is absolute, with {@code /} between its names. Every method may block.
 */
public interface FileSystem extends Catalog, Serializable {
  /** The location of a user's path, whether or not anything is there. */
  String locate(String path) throws IOException;

  /** The location that links lead to, of something that exists. */
  String resolve(String location) throws IOException;

  /** What stands for a location among the {@code inputs} of {@link #create}. */
  Path asPath(String location);

  /** What a search finds, with nothing in it of an output that is half committed. */
  default List<Entry> search(Search search) throws IOException {
    return search.filesIn(this);
  }

  /**
   * The bytes from {@code start} up to {@code end}, if the file is still as it was listed. An
   * interrupt must not close the stream.
   */
  InputStream read(Entry file, long start, long end) throws IOException;

  /** For a format that reads only some parts of a file. */
  default Ranges ranges(Entry file) {
    return (position, into, offset, length) -> {
      try (var in = new DataInputStream(read(file, position, position + length))) {
        in.readFully(into, offset, length);
      }
    };
  }

  /** Fails if what was just read may be a mix of two versions of the file. */
  default void requireUnchanged(Entry file) throws IOException {
    file.requireSame(find(file.location));
  }

  /** Makes a folder for a checkpoint within a user's path, and removes those of dead processes. */
  TemporaryFolder newTemporaryFolder(String path) throws IOException;

  /** Begins a file that appears, or replaces another, at its commit. Missing folders are made. */
  NewFile newFile(String location) throws IOException;

  /**
   * Creates a file in one step, unless there is one. Of several callers, one succeeds.
   *
   * @param content must differ from any other caller's, since a lost reply is settled by reading it
   * @return whether this call's content is there. After an exception, that is not known
   */
  boolean createIfAbsent(String location, byte[] content) throws IOException;

  /** Frees what a store keeps, in no listing, of the new files that killed writers had begun. */
  default void dropUnfinished(String folder, Predicate<Entry> dead) throws IOException {}

  /** Deletes those of these files that exist. */
  void delete(List<String> locations) throws IOException;

  /**
   * Begins a folder of output at a user's path, and refuses now what would stop its commit.
   *
   * @param inputs what the job reads, and so must not overwrite
   */
  Draft create(String path, boolean overwrite, List<Path> inputs) throws IOException;

  /** Removes lower tries' drafts of a write, and then tells whether its output is at the path. */
  boolean takeOver(String path, WriteId id) throws IOException;

  /** Whether a user's path is neither a file nor a folder with something in it. */
  default boolean holdsNothing(String path) throws IOException {
    String location = locate(path);
    // Unlike find, a listing sees a folder whose overwrite stopped half way.
    Entry found = find(location);
    return (found == null || found.type != Entry.Type.FILE) && list(location).isEmpty();
  }

  /** Like {@link #create}, where the path is to be one file. */
  FileDraft createFile(String path, boolean overwrite, List<Path> inputs) throws IOException;
}
