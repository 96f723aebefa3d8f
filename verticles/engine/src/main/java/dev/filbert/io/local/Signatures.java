package dev.filbert.io.local;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.filbert.WriteId;
import dev.filbert.io.fs.Draft;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Where a write's id lies on disk, so that the rename which publishes the output publishes it too:
 * in a folder's {@link Draft#SUCCESS}, and in an extended attribute of a single file.
 */
final class Signatures {
  private static final String ATTRIBUTE = "user:filbert.write";

  private Signatures() {}

  static void sign(Path output, WriteId id) throws IOException {
    byte[] name = id.name().getBytes(US_ASCII);
    if (Files.isDirectory(output)) {
      Files.write(output.resolve(Draft.SUCCESS), name, WRITE, SYNC);
      return;
    }
    try {
      Files.setAttribute(output, ATTRIBUTE, name);
    } catch (FileSystemException | UnsupportedOperationException noAttributes) {
      // A try that cannot recognise the file finds that it exists, or replaces it if it may.
    }
  }

  static boolean takeOver(Path target, WriteId id) throws IOException {
    // This finishes an overwrite that stopped between its renames.
    Path found = Swaps.locate(target);
    dropDraftsAbove(found, id);
    if (Files.isSymbolicLink(found) && Files.exists(found)) {
      dropDraftsAbove(found.toRealPath(), id);
    }
    Path success = found.resolve(Draft.SUCCESS);
    return Files.isRegularFile(found)
        ? Arrays.equals(attributeOf(found), id.name().getBytes(US_ASCII))
        : Files.exists(success)
            && Arrays.equals(Files.readAllBytes(success), id.name().getBytes(US_ASCII));
  }

  private static byte[] attributeOf(Path file) throws IOException {
    try {
      return (byte[]) Files.getAttribute(file, ATTRIBUTE);
    } catch (FileSystemException | UnsupportedOperationException unsigned) {
      return new byte[0];
    }
  }

  /** A draft lies in whichever folder above its target existed when it began. */
  private static void dropDraftsAbove(Path target, WriteId id) throws IOException {
    for (Path above = target.getParent(); above != null; above = above.getParent()) {
      for (Path staging : Staging.FOLDERS.allIn(above)) {
        String[] names = staging.resolve(Staging.ATTEMPTS).toFile().list();
        if (names != null && Arrays.stream(names).anyMatch(it -> Draft.isOfLowerTry(it, id))) {
          drop(staging);
        }
      }
    }
  }

  /** Its writer may only be paused. After this rename, none of its own can succeed. */
  private static void drop(Path staging) throws IOException {
    try {
      Path dropped = staging.resolveSibling(staging.getFileName() + "-dropped");
      Staging.FOLDERS.remove(Files.move(staging, dropped, ATOMIC_MOVE));
    } catch (NoSuchFileException ignored) {
      // Its writer or a sweep has removed it.
    }
  }
}
