package dev.filbert.io.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A kind of folder that a process keeps among files that are not its own. Its maker has a {@link
 * Hold} on a file in it, which tells when it is abandoned. One without that file is not Filbert's.
 */
public class HeldFolder {
  public static final HeldFolder CHECKPOINT = new HeldFolder("checkpoint-", ".filbert-lock");

  /**
   * This process's locks, by folder name. It must not probe them, since closing any channel to a
   * file drops the process's lock on it.
   */
  private static final Map<String, Hold> LOCKS = new HashMap<>();

  private final String prefix;
  private final String lockName;

  public HeldFolder(String prefix, String lockName) {
    this.prefix = prefix;
    this.lockName = lockName;
  }

  /** Makes a folder in {@code parent}, and holds it until {@link #remove}. */
  public Path create(Path parent, FileAttribute<?>... attributes) throws IOException {
    String name = prefix + Long.toHexString(ThreadLocalRandom.current().nextLong());
    return createAt(parent.resolve(name), attributes);
  }

  /** Makes a folder of a name that {@link #create} has chosen, perhaps again. */
  public Path createAt(Path folder, FileAttribute<?>... attributes) throws IOException {
    Files.createDirectory(folder, attributes);
    try {
      // It is locked before it gets its name, so no sweep finds it free.
      Path lock = folder.resolve(".new-lock");
      replaceHold(folder, new Hold(FileChannel.open(lock, CREATE_NEW, WRITE), Hold.RENEWAL));
      Files.move(lock, folder.resolve(lockName), ATOMIC_MOVE);
      return folder;
    } catch (IOException e) {
      remove(folder);
      throw e;
    }
  }

  /** Deletes a folder that this process holds. What it cannot delete is left to a sweep. */
  public void remove(Path folder) throws IOException {
    delete(folder, () -> replaceHold(folder, null));
  }

  private static void replaceHold(Path folder, @Nullable Hold next) throws IOException {
    String name = folder.getFileName().toString();
    synchronized (LOCKS) {
      Hold last = next == null ? LOCKS.remove(name) : LOCKS.put(name, next);
      if (last != null) {
        last.release();
      }
    }
  }

  /** Deletes the folders that dead processes have left in {@code parent}. */
  public void sweep(Path parent) {
    sweep(parent, folder -> true);
  }

  public void sweep(Path parent, Predicate<Path> allowed) {
    for (Path folder : allIn(parent)) {
      synchronized (LOCKS) {
        if (!LOCKS.containsKey(folder.getFileName().toString()) && allowed.test(folder)) {
          deleteIfAbandoned(folder);
        }
      }
    }
  }

  boolean names(Path path) {
    return path.getFileName().toString().startsWith(prefix);
  }

  List<Path> allIn(Path parent) {
    try {
      List<Path> all = Folders.children(parent);
      all.removeIf(child -> !names(child) || !Files.isDirectory(child, NOFOLLOW_LINKS));
      return all;
    } catch (IOException unusable) {
      // Whoever goes on to use the parent is told why.
      return List.of();
    }
  }

  /** Called before a folder's content is deleted. */
  void salvage(Path folder) throws IOException {}

  private void deleteIfAbandoned(Path folder) {
    try (FileChannel lock = FileChannel.open(folder.resolve(lockName), READ, WRITE)) {
      if (Hold.isAbandoned(lock, folder.resolve(lockName))) {
        delete(folder, lock);
      }
    } catch (IOException | OverlappingFileLockException ignored) {
      // It is being made or removed, or it is another user's: not ours to touch.
    }
  }

  /**
   * The lock goes last, so that a sweep can finish what a kill has cut short. It is closed first,
   * since NFS and FUSE keep an open file under another name, and the folder with it.
   */
  private void delete(Path folder, Closeable lock) throws IOException {
    boolean emptied = true;
    try (lock) {
      if (Files.exists(folder)) {
        salvage(folder);
        for (Path child : Folders.children(folder)) {
          emptied &= child.endsWith(lockName) || Folders.deleteTree(child);
        }
      }
    }
    if (emptied) {
      Folders.deleteTree(folder);
    }
  }
}
