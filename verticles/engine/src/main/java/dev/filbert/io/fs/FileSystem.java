package dev.filbert.io.fs;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where files lie. It asks only for what an object store can do, so there is no seek, rename or
 * lock. A location is absolute, with {@code /} between its names. Every method may block.
 */
public interface FileSystem extends Serializable {
  /** The location of a user's path, whether or not anything is there. */
  String locate(String path) throws IOException;

  /** The location that links lead to, of something that exists. */
  String resolve(String location) throws IOException;

  /** What stands for a location among the {@code inputs} of {@link #create}. */
  Path asPath(String location);

  /** What is at a location, or null. */
  @Nullable Entry find(String location) throws IOException;

  /** What lies directly in a folder, in any order. Anything but a folder holds nothing. */
  List<Entry> list(String folder) throws IOException;

  /**
   * The file at a location, or the files at any depth below it, in any order.
   *
   * @param wanted says which files and folders below the location count
   * @throws java.nio.file.NoSuchFileException if something went or was replaced meanwhile
   */
  List<Entry> listFiles(String location, Predicate<Entry> wanted) throws IOException;

  /**
   * The bytes from {@code start} up to {@code end}, if the file is still as it was listed. An
   * interrupt must not close the stream.
   */
  InputStream read(Entry file, long start, long end) throws IOException;

  /** Begins a file that appears, or replaces another, at its commit. Missing folders are made. */
  NewFile newFile(String location) throws IOException;

  /**
   * Creates a file in one step, unless there is one. Of several callers, one succeeds.
   *
   * @param content must differ from any other caller's, since a lost reply is settled by reading it
   * @return whether this call's content is there. After an exception, that is not known
   */
  boolean createIfAbsent(String location, byte[] content) throws IOException;

  /** Deletes those of these files that exist. */
  void delete(List<String> locations) throws IOException;

  /**
   * Begins a folder of output at a user's path, and refuses now what would stop its commit.
   *
   * @param inputs what the job reads, and so must not overwrite
   */
  Draft create(String path, boolean overwrite, List<Path> inputs) throws IOException;

  /** Like {@link #create}, where the path is to be one file. */
  FileDraft createFile(String path, boolean overwrite, List<Path> inputs) throws IOException;
}
