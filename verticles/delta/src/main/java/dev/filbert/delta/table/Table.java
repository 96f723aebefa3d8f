package dev.filbert.delta.table;

import dev.filbert.delta.kernel.KernelEngine;
import dev.filbert.io.FileSystems;
import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileSystem;
import io.delta.kernel.SnapshotBuilder;
import io.delta.kernel.TableManager;
import io.delta.kernel.exceptions.InvalidTableException;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.internal.fs.Path;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a table lies, or is to lie. */
public record Table(FileSystem system, String location) implements Serializable {
  static final String LOG = "_delta_log";

  private static final Pattern COMMIT = Pattern.compile("0\\d{19}\\.json");
  private static final int MAX_LISTINGS = 3;

  public static Table at(String path) throws IOException {
    FileSystem system = FileSystems.of(path);
    return new Table(system, resolved(system, system.locate(path)).replaceFirst("/+$", ""));
  }

  /** Without links, so that a table has one location however it is reached. */
  private static String resolved(FileSystem system, String location) throws IOException {
    try {
      return system.resolve(location);
    } catch (NoSuchFileException e) {
      int slash = location.lastIndexOf('/');
      return (slash == 0 ? "" : resolved(system, location.substring(0, slash)))
          + location.substring(slash);
    }
  }

  /** That version, or the latest for null. */
  public Version version(@Nullable Long number) throws IOException {
    Version version = find(number);
    if (version == null) {
      throw new FileNotFoundException(
          "There is no Delta table at " + location + ": it has no commit in " + LOG);
    }
    return version;
  }

  /** As {@link #version}, but null if there is no table. */
  public @Nullable Version find(@Nullable Long number) throws IOException {
    return find(number, new Claim(this));
  }

  @Nullable Version find(@Nullable Long number, Claim claim) throws IOException {
    for (int listings = 1; ; listings++) {
      var engine = new KernelEngine(system);
      SnapshotBuilder builder = TableManager.loadSnapshot(location).withCommitter(claim);
      try {
        return new Version(
            this, engine, (number == null ? builder : builder.atVersion(number)).build(engine));
      } catch (TableNotFoundException e) {
        return null;
      } catch (RuntimeException e) {
        // A listing can miss a commit that lands meanwhile, and yet show the one after it.
        if (!(e instanceof InvalidTableException) || listings == MAX_LISTINGS) {
          throw failure("read", e);
        }
      }
    }
  }

  String commitFile(long version) {
    String digits = Long.toString(version);
    return location + "/" + LOG + "/" + "0".repeat(20 - digits.length()) + digits + ".json";
  }

  /** The version that a file of this name commits, or -1. */
  static long versionOf(String name) {
    return COMMIT.matcher(name).matches() ? Long.parseLong(name.substring(0, 20)) : -1;
  }

  static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  /** The files in its folders, apart from the log's, those behind links and another table's. */
  List<Entry> dataFiles() throws IOException {
    List<String> others = new ArrayList<>();
    Predicate<Entry> wanted =
        entry -> {
          String name = entry.name();
          if (name.equals(LOG) && !entry.location.equals(location + "/" + LOG)) {
            others.add(entry.location.substring(0, entry.location.length() - LOG.length()));
          }
          boolean isHidden = name.startsWith(".") || (name.startsWith("_") && !name.contains("="));
          return entry.type == Entry.Type.FILE || (entry.type == Entry.Type.FOLDER && !isHidden);
        };
    List<Entry> files =
        system.find(location) == null ? List.of() : system.listFiles(location, wanted);
    return files.stream()
        .filter(file -> others.stream().noneMatch(file.location::startsWith))
        .toList();
  }

  /** The location of a path in the log, which is a URI and most often a relative one. */
  String locate(String logged) {
    return onThisSystem(new Path(new Path(location), new Path(URI.create(logged))).toString());
  }

  /** A log must not lead its readers from a bucket to their own disks, or back. */
  String onThisSystem(String path) {
    String file = KernelEngine.locationOf(path);
    if (!schemeOf(file).equals(schemeOf(location))) {
      throw new IllegalArgumentException("its log names " + file + ", on another file system");
    }
    return file;
  }

  private static String schemeOf(String location) {
    return location.substring(0, location.indexOf('/') + 1);
  }

  /** Kernel wraps what the file system says in words of its own. */
  IOException failure(String verb, RuntimeException problem) {
    Throwable cause = problem;
    while (!(cause instanceof IOException) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    String reason = (cause instanceof IOException ? cause : problem).getMessage();
    IOException failure = refusal(verb, reason == null ? problem.toString() : reason);
    failure.initCause(problem);
    return failure;
  }

  public IOException refusal(String verb, String reason) {
    return new IOException("Cannot " + verb + " the Delta table " + location + ": " + reason);
  }
}
