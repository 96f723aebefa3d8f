package dev.filbert.storage;

import dev.filbert.id.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A private folder for files that end with their verticle. It is made on first use, and holds a
 * lock so that others can tell when its process has died. Every method blocks.
 */
public final class ScratchFolder {
  private static final String PREFIX = "filbert-scratch-";
  private static final String LOCK = "lock";

  /** Probing a lock of this process would release it. */
  private static final String OWN_PREFIX = PREFIX + Names.random() + "-";

  private final Path workDir;
  private final Path folder;
  private final AtomicLong files = new AtomicLong();
  private @Nullable FileChannel lock;
  private boolean closed;

  public ScratchFolder(Path workDir) {
    this.workDir = workDir.toAbsolutePath();
    folder = this.workDir.resolve(OWN_PREFIX + Names.random());
  }

  /** A path in the folder that nothing else has. */
  public synchronized Path newPath(String kind) throws IOException {
    if (closed) {
      throw new IOException("Filbert is shutting down");
    }
    if (lock == null) {
      Files.createDirectories(workDir);
      if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.createDirectory(
            folder,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      } else {
        Files.createDirectory(folder);
      }
      // Locked before it has its name, so that no sweep finds it unlocked.
      Path unnamed = folder.resolve("locking");
      lock = FileChannel.open(unnamed, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      lock.lock();
      Files.move(unnamed, folder.resolve(LOCK));
    }
    return folder.resolve(kind + "-" + files.incrementAndGet());
  }

  /** Names the folder, since a bare "No space left on device" does not. */
  public UncheckedIOException writeFailure(IOException cause) {
    return new UncheckedIOException(
        "Cannot write in " + workDir + " (the setting work-dir): " + cause.getMessage(), cause);
  }

  /** Checks that the work folder can be written, and deletes what killed processes left in it. */
  public void prepare() throws IOException {

    if (!(workDir.toFile().isDirectory() || workDir.toFile().mkdirs())
        || !Files.isWritable(workDir)) {
      throw new IllegalArgumentException(
          "The work folder " + workDir + " cannot be written. Set work-dir to one that can.");
    }
    try (DirectoryStream<Path> siblings = Files.newDirectoryStream(workDir)) {
      for (Path sibling : siblings) {
        String name = sibling.getFileName().toString();
        if (name.startsWith(PREFIX) && !name.startsWith(OWN_PREFIX) && isAbandoned(sibling)) {
          deleteTree(sibling);
        }
      }
    }
  }

  public synchronized void close() throws IOException {
    closed = true;
    if (lock != null) {
      deleteTree(folder);
      lock.close();
    }
  }

  /** Deletes as much of a file or folder as can be deleted, following no link. */
  public static void deleteTree(Path path) {
    String[] children = Files.isSymbolicLink(path) ? null : path.toFile().list();
    if (children != null) {
      for (String child : children) {
        deleteTree(path.resolve(child));
      }
    }
    path.toFile().delete();
  }

  private static boolean isAbandoned(Path folder) {
    try (FileChannel channel = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE);
        FileLock free = channel.tryLock()) {
      return free != null
          && Files.getOwner(folder).getName().equals(System.getProperty("user.name"));
    } catch (IOException | java.nio.channels.OverlappingFileLockException notOurs) {
      return false;
    }
  }
}
