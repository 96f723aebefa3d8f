package dev.filbert.io.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@link Files} lacks for folders on the local disk. */
public final class Folders {
  private Folders() {}

  /** Deletes what it can of a file or folder, following no link, and says whether that was all. */
  public static boolean deleteTree(Path path) {
    try {
      if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
        children(path).forEach(Folders::deleteTree);
      }
      Files.deleteIfExists(path);
      return true;
    } catch (IOException e) {
      // Another thread may have been deleting it too.
      return Files.notExists(path, NOFOLLOW_LINKS);
    }
  }

  /** Makes a folder's names outlast a power cut. Windows and some network file systems cannot. */
  static void sync(Path folder) {
    try (FileChannel channel = FileChannel.open(folder)) {
      channel.force(true);
    } catch (IOException ignored) {
      // The names are as safe as this system makes them.
    }
  }

  static List<Path> children(Path folder) throws IOException {
    List<Path> children = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      entries.forEach(children::add);
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    return children;
  }

  /** What tells a folder from the one that replaces it. */
  static @Nullable Object identityOf(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
  }
}
