package dev.filbert.io.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.NewFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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
final class Staging implements Draft {
  private static final long serialVersionUID = 1;
  static final String RESULT = "result";
  static final String REPLACED = "replaced";

  static final HeldFolder FOLDERS =
      new HeldFolder(".filbert-staging-v1-", "lock") {
        @Override
        void salvage(Path folder) throws IOException {
          // A commit that stopped between its two renames gives the old output back.
          for (Path old : Swaps.displacedBy(folder)) {
            Files.move(old, folder.resolveSibling(old.getFileName()), ATOMIC_MOVE);
          }
          // After these renames, a running attempt can create no file, and no reader can publish
          // a result that is half deleted.
          for (String name : List.of("attempts", RESULT)) {
            if (Files.exists(folder.resolve(name))) {
              Files.move(folder.resolve(name), folder.resolve("dropped-" + name), ATOMIC_MOVE);
            }
          }
        }
      };

  private final String folder;
  private final String target;
  private final boolean overwrite;

  private final boolean syncs;

  private Staging(Path folder, Path target, boolean overwrite) {
    this.overwrite = overwrite;
    this.folder = folder.toString();
    this.target = target.toString();
    syncs = canSync(existingParent(target));
  }

  static Staging create(Path asked, boolean overwrite, List<Path> inputs) throws IOException {
    FOLDERS.sweep(existingParent(asked));
    Path target = tidied(asked);
    if (!Swaps.locate(target).equals(target)) {
      throw new IOException("No permission to write to " + target);
    } else if (Files.exists(target, NOFOLLOW_LINKS)) {
      if (!overwrite) {
        throw alreadyExists(target);
      }
      CommitCheck.requireReplaceable(target, inputs);
      if (Files.isSymbolicLink(target)) {
        // The link stays, and what it points to is replaced.
        FOLDERS.sweep(existingParent(target.toRealPath()));
      }
      target = target.toRealPath();
    }
    return beside(target, overwrite);
  }

  private static Staging beside(Path target, boolean overwrite) throws IOException {
    Path parent = existingParent(target);
    Path folder;
    try {
      folder = FOLDERS.create(parent);
    } catch (IOException e) {
      throw new IOException(
          "Cannot write to " + target + ", since no folder can be made in " + parent + ": " + e, e);
    }
    try {
      Files.createDirectory(folder.resolve("attempts"));
      CommitCheck.run(target, folder);
      return new Staging(folder, target, overwrite);
    } catch (IOException e) {
      FOLDERS.remove(folder);
      throw e;
    }
  }

  @Override
  public NewFile newFile(String name) throws IOException {
    return new AttemptFile(Path.of(folder, "attempts", name), Path.of(target));
  }

  @Override
  public void deleteFile(String name) throws IOException {
    Files.deleteIfExists(Path.of(folder, "attempts", name));
  }

  @Override
  public void publish(Map<String, String> winners) throws IOException {
    Path result = Files.createDirectory(Path.of(folder, RESULT));
    Object identity = Folders.identityOf(result);
    for (var winner : winners.entrySet()) {
      Files.move(
          Path.of(folder, "attempts", winner.getValue()),
          result.resolve(winner.getKey()),
          ATOMIC_MOVE);
    }
    Files.createFile(result.resolve(SUCCESS));
    sync(result, syncs);

    Path destination = Path.of(target);
    Files.createDirectories(destination.getParent());
    if (Files.exists(destination, NOFOLLOW_LINKS)) {
      if (!overwrite) {
        throw alreadyExists(destination);
      }
      Path replaced = Files.createDirectory(Path.of(folder, REPLACED));
      // Should the power fail between the renames, both outputs must be found here.
      sync(Path.of(folder), syncs);
      Files.move(destination, replaced.resolve(destination.getFileName()), ATOMIC_MOVE);
    }
    moveIntoPlace(result, identity, destination);
    Path outermost = Path.of(folder).getParent();
    for (Path above = destination.getParent();
        above != null && above.startsWith(outermost);
        above = above.getParent()) {
      sync(above, syncs);
    }
    try {
      discard();
    } catch (IOException ignored) {
      // The output is in place, so the job has succeeded. A later sweep gets what is left.
    }
  }

  @Override
  public void discard() throws IOException {
    FOLDERS.remove(Path.of(folder));
  }

  /** The target without the steps "." and ".." in the part that does not exist yet. */
  private static Path tidied(Path target) {
    if (Files.exists(target, NOFOLLOW_LINKS)) {
      return target;
    }
    Path parent = existingParent(target);
    Path tidy =
        parent.resolve(target.subpath(parent.getNameCount(), target.getNameCount()).normalize());
    return tidy.equals(target) ? target : tidied(tidy);
  }

  private static void moveIntoPlace(Path result, @Nullable Object identity, Path destination)
      throws IOException {
    try {
      Files.move(result, destination, ATOMIC_MOVE);
    } catch (NoSuchFileException e) {
      // A reader may have done it: see Swaps.
      if (!Objects.equals(Folders.identityOf(destination), identity)) {
        throw e;
      }
    }
  }

  /** Windows and some network file systems cannot sync a folder. */
  private static boolean canSync(Path folder) {
    try {
      sync(folder, true);
      return true;
    } catch (IOException unsupported) {
      return false;
    }
  }

  private static void sync(Path folder, boolean possible) throws IOException {
    if (possible) {
      try (FileChannel channel = FileChannel.open(folder)) {
        channel.force(true);
      }
    }
  }

  /** Missing parents are made only at the commit, so a failed job leaves none. */
  private static Path existingParent(Path target) {
    Path existing = target;
    while (existing.getParent() != null) {
      existing = existing.getParent();
      if (Files.exists(existing, NOFOLLOW_LINKS)) {
        break;
      }
    }
    return existing;
  }

  private static IOException alreadyExists(Path target) {
    return new IOException(
        ("The output %s already exists. Delete it, choose another path, or ask for"
                + " overwrite() on the sink.")
            .formatted(target));
  }
}
