package dev.filbert.io;

import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileSystem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Notices a Delta table in, at or above what a listing has matched, or at or above an output. */
final class DeltaFolders {
  private static final String LOG = "_delta_log";

  private final FileSystem system;
  private final List<Entry> matches = new ArrayList<>();
  private @Nullable String table;

  DeltaFolders(FileSystem system) {
    this.system = system;
  }

  void matched(Entry match) {
    matches.add(match);
  }

  Entry passed(Entry entry) {
    if (entry.type != Entry.Type.FILE && entry.name().equals(LOG)) {
      table = parentOf(entry.location);
    }
    return entry;
  }

  /** One file that is asked for by name may be read, and so may the log. */
  void refuse(String pattern) throws IOException {
    Set<String> seen = new HashSet<>();
    for (Entry match : matches) {
      boolean isNamed = match.type == Entry.Type.FILE && match.location.equals(pattern);
      if (table == null && !isNamed && !match.location.contains("/" + LOG)) {
        lookAbove(system.resolve(match.location), seen);
      }
    }
    if (table != null) {
      throw new IOException(
          ("Cannot read %s as plain files, since %s is a Delta table, whose folder also holds rows"
                  + " that were removed or never committed. Read it with Delta.source.")
              .formatted(pattern, table));
    }
  }

  /** Plain files would replace the table's own, or be taken by its next vacuum. */
  void refuseOutput(String location) throws IOException {
    lookAbove(location + "/", new HashSet<>());
    if (table != null) {
      throw new IOException(
          ("Cannot write plain files to %s, since %s is a Delta table, which only its commits may"
                  + " change. Write it with Delta.sink, or choose another path.")
              .formatted(location, table));
    }
  }

  private void lookAbove(String location, Set<String> seen) {
    String folder = parentOf(location);
    try {
      while (!folder.isEmpty() && !folder.endsWith("/") && seen.add(folder)) {
        table = system.find(folder + "/" + LOG) == null ? table : folder;
        folder = parentOf(folder);
      }
    } catch (IOException ignored) {
      // A reader need have no rights above its input.
    }
  }

  private static String parentOf(String location) {
    return location.substring(0, Math.max(0, location.lastIndexOf('/')));
  }
}
