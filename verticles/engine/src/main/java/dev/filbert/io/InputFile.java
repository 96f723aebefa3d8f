package dev.filbert.io;

import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileSystem;
import dev.filbert.io.fs.Ranges;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file as it was when it was listed. Every attempt must find it so, or answers could differ. */
public final class InputFile implements Serializable {
  private static final long serialVersionUID = 1;

  private final FileSystem system;
  private final Entry entry;
  private final boolean isLogged;
  private transient volatile @Nullable Entry found;

  public InputFile(FileSystem system, Entry entry) {
    this(system, entry, false);
  }

  private InputFile(FileSystem system, Entry entry, boolean isLogged) {
    this.system = system;
    this.entry = entry;
    this.isLogged = isLogged;
  }

  /** A file that a table's log names. It never changes, and is looked for only if it is read. */
  public static InputFile logged(FileSystem system, String location, long size) {
    return new InputFile(system, new Entry(location, Entry.Type.FILE, size, "", 0), true);
  }

  /**
   * The absolute path of a file on disk. A {@code Path} cannot hold a URL, so an object gives a
   * stand-in such as {@code s3:/bucket/key}, and {@link #toString} gives its true location.
   */
  public Path path() {
    return system.asPath(entry.location);
  }

  public String name() {
    return entry.name();
  }

  /** Text that tells this file, as it was listed, from any other. */
  public String stamp() {
    return entry.size + " " + entry.version + " " + entry.location;
  }

  public long size() {
    return entry.size;
  }

  /**
   * The unescaped names and values of all {@code name=value} folders in the path, outermost first.
   * Of two with one name the inner counts, and Hive's mark for a missing value gives null.
   */
  public Map<String, @Nullable String> folderValues() {
    return FolderNames.valuesAbove(path());
  }

  /**
   * Whether the file is named as a sink names its parts, in a folder that a job has finished or in
   * its {@code name=value} folders.
   */
  public boolean isSinkOutput() throws IOException {
    String folder = entry.location;
    for (boolean more = entry.name().matches("part-\\d+(\\..+)?"); more; ) {
      folder = folder.substring(0, folder.lastIndexOf('/'));
      if (system.find(folder + "/" + Draft.SUCCESS) != null) {
        return true;
      }
      more = FolderNames.holdsValue(folder.substring(folder.lastIndexOf('/') + 1));
    }
    return false;
  }

  /** The bytes from {@code start} up to {@code end}, if the file is still as it was listed. */
  public InputStream read(long start, long end) throws IOException {
    return system.read(stored(), start, end);
  }

  private Entry stored() throws IOException {
    Entry stored = isLogged ? found : entry;
    if (stored == null) {
      stored = system.find(entry.location);
      if (stored == null) {
        throw new IOException(
            "the table's log names it, but it is not there. Either a vacuum has removed it, or it"
                + " is not on a file system that every executor shares.");
      } else if (stored.size != entry.size) {
        throw new IOException(
            "it has %s bytes, but the table's log says %s".formatted(stored.size, entry.size));
      }
      found = stored;
    }
    return stored;
  }

  /** For a format that reads only some parts of the file. */
  public Ranges ranges() {
    try {
      return system.ranges(stored());
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  void requireUnchanged() throws IOException {
    if (!isLogged) {
      system.requireUnchanged(entry);
    }
  }

  @Override
  public String toString() {
    return entry.location;
  }
}
