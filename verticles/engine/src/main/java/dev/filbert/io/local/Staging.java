package dev.filbert.io.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.filbert.WriteId;
import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.FileDraft;
import dev.filbert.io.fs.NewFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The hidden folder, beside a job's target, in which its output grows.
 *
 * <pre>
 * lock       held by the submitter for as long as it lives
 * attempts/  the files of each attempt
 * result/    the winners, gathered or joined for the one rename that publishes them
 * replaced/  what was at the target before, until the result has taken its place
 * </pre>
 */
final class Staging implements Draft, FileDraft {
  private static final long serialVersionUID = 1;
  static final String ATTEMPTS = "attempts";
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
          for (String name : List.of(ATTEMPTS, RESULT)) {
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
  private transient @Nullable WriteId id;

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
        throw Draft.alreadyExists(target);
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
      Files.createDirectory(folder.resolve(ATTEMPTS));
      CommitCheck.run(target, folder);
      return new Staging(folder, target, overwrite);
    } catch (IOException e) {
      FOLDERS.remove(folder);
      throw e;
    }
  }

  @Override
  public NewFile newFile(String name) throws IOException {
    return new AttemptFile(Path.of(locationOf(name)), Path.of(target));
  }

  @Override
  public void sign(WriteId write) throws IOException {
    Files.createFile(Path.of(locationOf(Draft.badgeOf(write))));
    id = write;
  }

  @Override
  public void deleteFile(String name) throws IOException {
    Files.deleteIfExists(Path.of(locationOf(name)));
  }

  @Override
  public String locationOf(String name) {
    return Path.of(folder, ATTEMPTS, name).toString();
  }

  @Override
  public NewFile result() throws IOException {
    Path result = Path.of(folder, RESULT);
    return new AttemptFile(result, Path.of(target)) {
      @Override
      public void commit() throws IOException {
        super.commit();
        publish(result);
      }
    };
  }

  @Override
  public void publish(Map<String, String> winners) throws IOException {
    Path result = Files.createDirectory(Path.of(folder, RESULT));
    Set<String> made = new HashSet<>();
    for (var winner : winners.entrySet()) {
      String name = winner.getKey();
      for (int end = name.indexOf('/'); end >= 0; end = name.indexOf('/', end + 1)) {
        if (made.add(name.substring(0, end))) {
          makeFolder(result, name.substring(0, end));
        }
      }
      Files.move(Path.of(locationOf(winner.getValue())), result.resolve(name), ATOMIC_MOVE);
    }
    for (String name : made) {
      sync(result.resolve(name), syncs);
    }
    Files.createFile(result.resolve(SUCCESS));
    sync(result, syncs);
    publish(result);
  }

  private void makeFolder(Path result, String name) throws IOException {
    String cannot = "Cannot make the folder " + name + " in " + target;
    try {
      Files.createDirectory(result.resolve(name));
    } catch (FileAlreadyExistsException e) {
      throw new IOException(cannot + ": the file system takes another value's for the same", e);
    } catch (InvalidPathException e) {
      throw new IOException(
          cannot + ": " + e.getReason() + ". Run with a locale such as LC_ALL=C.UTF-8.", e);
    }
  }

  private void publish(Path result) throws IOException {
    if (id != null) {
      Signatures.sign(result, id);
    }
    Object identity = Folders.identityOf(result);
    Path destination = Path.of(target);
    Files.createDirectories(destination.getParent());
    boolean exists = Files.exists(destination, NOFOLLOW_LINKS);
    if (exists && !overwrite) {
      throw Draft.alreadyExists(destination);
    } else if (exists && (Files.isDirectory(result) || Files.isDirectory(destination))) {
      // Only a file can replace a file in one rename.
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
}
