package dev.filbert.io.fs;

import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The part of a {@link FileSystem} that says what lies where. */
public interface Catalog {
  /** A walk through a catalog, which may be made several times. */
  interface Search {
    List<Entry> filesIn(Catalog catalog) throws IOException;
  }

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
}
