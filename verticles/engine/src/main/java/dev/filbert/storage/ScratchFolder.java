package dev.filbert.storage;

import dev.filbert.id.Names;
import dev.filbert.io.local.HeldFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A private folder for files that end with their verticle. It is made on first use and again
 * whenever it has gone, and holds a lock so that others can tell when its process has died. Every
 * method blocks.
 */
public final class ScratchFolder {
  private static final HeldFolder FOLDERS = new HeldFolder("filbert-scratch-", "lock");

  private static final int PROBE_SIZE = 256 << 10;

  private final Path workDir;
  private final AtomicLong files = new AtomicLong();
  private @Nullable Path folder;
  private boolean closed;

  public ScratchFolder(Path workDir) {
    this.workDir = workDir.toAbsolutePath();
  }

  /** A path in the folder that nothing else has. */
  public Path newPath(String kind) throws IOException {
    return open().resolve(kind + "-" + files.incrementAndGet());
  }

  /** The folder, which is now there. Its path never changes. */
  private synchronized Path open() throws IOException {
    if (closed) {
      throw new IOException("Filbert is shutting down");
    } else if (folder != null && Files.isDirectory(folder)) {
      return folder;
    }
    FileAttribute<?>[] ownerOnly =
        workDir.getFileSystem().supportedFileAttributeViews().contains("posix")
            ? new FileAttribute<?>[] {
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))
            }
            : new FileAttribute<?>[0];
    Files.createDirectories(workDir);
    if (folder == null) {
      folder = FOLDERS.create(workDir, ownerOnly);
      return folder;
    }
    FOLDERS.createAt(folder, ownerOnly);
    LoggerFactory.getLogger(ScratchFolder.class).warn("{} had gone, and was made again.", folder);
    return folder;
  }

  /** Why a file of 256 KiB cannot be written now, or null if it can. It leaves nothing behind. */
  public synchronized @Nullable String probe() {
    if (closed) {
      return null;
    }
    try {
      Path place = folder == null ? Files.createDirectories(workDir) : open();
      Path file = place.resolve("filbert-probe-" + Names.random());
      try (OutputStream out =
          Files.newOutputStream(
              file, StandardOpenOption.CREATE_NEW, StandardOpenOption.DELETE_ON_CLOSE)) {
        out.write(new byte[PROBE_SIZE]);
      }
      return null;
    } catch (IOException e) {
      return writeFailure(e).getMessage();
    }
  }

  /** Names the folder, since a bare "No space left on device" does not. */
  public UncheckedIOException writeFailure(IOException cause) {
    // The message of such an exception is a path, which differs from one try to the next.
    String reason =
        Objects.requireNonNullElse(
            cause instanceof FileSystemException refusal ? refusal.getReason() : cause.getMessage(),
            cause.getClass().getSimpleName());
    return new UncheckedIOException(
        "Cannot write in " + workDir + " (the setting work-dir): " + reason, cause);
  }

  /** Checks that the work folder can be written, and deletes what killed processes left in it. */
  public void prepare() throws IOException {
    if (!(workDir.toFile().isDirectory() || workDir.toFile().mkdirs())
        || !Files.isWritable(workDir)) {
      throw new IllegalArgumentException(
          "The work folder " + workDir + " cannot be written. Set work-dir to one that can.");
    }
    FOLDERS.sweep(workDir, ScratchFolder::isThisUsers);
  }

  public synchronized void close() throws IOException {
    closed = true;
    if (folder != null) {
      FOLDERS.remove(folder);
    }
  }

  /** The work folder is often one in which anybody may lay a trap. */
  private static boolean isThisUsers(Path folder) {
    try {
      return Files.getOwner(folder).getName().equals(System.getProperty("user.name"));
    } catch (IOException gone) {
      return false;
    }
  }
}
