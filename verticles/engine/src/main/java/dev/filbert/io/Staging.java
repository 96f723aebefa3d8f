package dev.filbert.io;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The hidden folder, beside a job's target, in which its output grows.
 *
 * <pre>
 * lock       locked by the submitter, so a folder whose lock is free has been abandoned
 * attempts/  one file for each attempt
 * result/    the winners, gathered for the one rename that publishes them
 * replaced/  what was at the target before, until the result has taken its place
 * </pre>
 */
final class Staging implements Serializable {
  private static final long serialVersionUID = 1;
  private static final String PREFIX = ".filbert-staging-v1-";

  /**
   * This process's locks, by folder name. It must not probe them, since closing any channel to a
   * file drops the process's lock on it.
   */
  private static final Map<String, FileChannel> LOCKS = new HashMap<>();

  private final String folder;
  private final String target;

  private Staging(Path folder, Path target) {
    this.folder = folder.toString();
    this.target = target.toString();
  }

  static Staging create(Path target) throws IOException {
    Path parent = existingParent(target);
    Path folder = parent.resolve(PREFIX + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    var staging = new Staging(folder, target);
    try {
      Files.createDirectory(folder);
    } catch (IOException e) {
      throw new IOException(
          "Cannot write to " + target + ", since no folder can be made in " + parent + ": " + e, e);
    }
    try {
      // It is locked before it gets its name, so no sweep finds it free.
      FileChannel lock = FileChannel.open(folder.resolve("new-lock"), CREATE_NEW, WRITE);
      synchronized (LOCKS) {
        LOCKS.put(folder.getFileName().toString(), lock);
      }
      lock.lock();
      Files.move(folder.resolve("new-lock"), folder.resolve("lock"), ATOMIC_MOVE);
      Files.createDirectory(folder.resolve("attempts"));
    } catch (IOException e) {
      staging.discard();
      throw new IOException("Cannot write to " + target + ": " + e, e);
    }
    return staging;
  }

  OutputStream newFile(String name) throws IOException {
    return new AttemptFile(Path.of(folder, "attempts", name), Path.of(target));
  }

  void deleteFile(String name) throws IOException {
    Files.deleteIfExists(Path.of(folder, "attempts", name));
  }

  /** Makes the given attempts' files, in partition order, appear at the target. */
  void publish(List<String> winners, String ending, boolean overwrite) throws IOException {
    Path result = Files.createDirectory(Path.of(folder, "result"));
    // Equal widths keep name order the same as partition order.
    int digits = Math.max(5, Integer.toString(winners.size() - 1).length());
    for (int i = 0; i < winners.size(); i++) {
      String number = Integer.toString(i);
      String name = "part-" + "0".repeat(digits - number.length()) + number + ending;
      Files.move(Path.of(folder, "attempts", winners.get(i)), result.resolve(name), ATOMIC_MOVE);
    }
    Files.createFile(result.resolve("_SUCCESS"));

    Path destination = Path.of(target);
    Files.createDirectories(destination.getParent());
    if (Files.exists(destination, NOFOLLOW_LINKS)) {
      if (!overwrite) {
        throw alreadyExists(destination);
      }
      Path replaced = Files.createDirectory(Path.of(folder, "replaced"));
      Files.move(destination, replaced.resolve(destination.getFileName()), ATOMIC_MOVE);
    }
    Files.move(result, destination, ATOMIC_MOVE);
    try {
      discard();
    } catch (IOException ignored) {
      // The output is in place, so the job has succeeded. A later sweep gets what is left.
    }
  }

  void discard() throws IOException {
    try {
      remove(Path.of(folder));
    } finally {
      synchronized (LOCKS) {
        FileChannel lock = LOCKS.remove(Path.of(folder).getFileName().toString());
        if (lock != null) {
          lock.close();
        }
      }
    }
  }

  /** Removes the staging folders that dead submitters left beside a target. */
  static void sweepBeside(Path target) {
    try (var folders = Files.newDirectoryStream(existingParent(target), PREFIX + "*")) {
      for (Path folder : folders) {
        removeIfAbandoned(folder);
      }
    } catch (IOException ignored) {
      // If the parent is unusable, creating the new staging folder says so.
    }
  }

  private static void removeIfAbandoned(Path folder) {
    synchronized (LOCKS) {
      if (LOCKS.containsKey(folder.getFileName().toString()) || Files.isSymbolicLink(folder)) {
        return;
      }
      try (FileChannel lock = FileChannel.open(folder.resolve("lock"), WRITE)) {
        if (lock.tryLock() != null) {
          remove(folder);
        }
      } catch (IOException | OverlappingFileLockException ignored) {
        // It is being made or removed, or it is another user's: not ours to touch.
      }
    }
  }

  private static void remove(Path folder) throws IOException {
    if (!Files.exists(folder)) {
      return;
    }
    // A commit that stopped between its two renames gives the old output back.
    if (Files.exists(folder.resolve("result")) && Files.exists(folder.resolve("replaced"))) {
      for (Path old : children(folder.resolve("replaced"))) {
        Path home = folder.resolveSibling(old.getFileName());
        if (!Files.exists(home, NOFOLLOW_LINKS)) {
          Files.move(old, home, ATOMIC_MOVE);
        }
      }
    }
    // After this rename, an attempt that is still running can create no file.
    if (Files.exists(folder.resolve("attempts"))) {
      Files.move(folder.resolve("attempts"), folder.resolve("losers"), ATOMIC_MOVE);
    }
    for (Path child : children(folder)) {
      if (!child.endsWith("lock")) {
        deleteTree(child);
      }
    }
    deleteTree(folder);
  }

  private static void deleteTree(Path path) throws IOException {
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      for (Path child : children(path)) {
        deleteTree(child);
      }
    }
    Files.deleteIfExists(path);
  }

  private static List<Path> children(Path folder) throws IOException {
    List<Path> children = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      entries.forEach(children::add);
    }
    return children;
  }

  /** Missing parents are made only at the commit, so a failed job leaves none. */
  private static Path existingParent(Path target) {
    Path existing = target;
    while (existing.getParent() != null) {
      existing = existing.getParent();
      if (Files.exists(existing)) {
        break;
      }
    }
    return existing;
  }

  static IOException alreadyExists(Path target) {
    return new IOException(
        "The output "
            + target
            + " already exists. Delete it, choose another path, or ask for overwrite() on the"
            + " sink.");
  }
}
