package dev.filbert.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.WriteId;
import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileDraft;
import dev.filbert.io.fs.NewFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job's output, which grows in a hidden folder beside its target. So all the new data is in the
 * store before the {@link Commit} touches any of the old.
 */
final class S3Draft implements Draft, FileDraft {
  private static final long serialVersionUID = 1;
  static final String STAGING = ".filbert-staging-v1";

  private final Address target;
  private final boolean overwrite;
  private final LeasedFolder folder;
  private final Limits limits;
  private transient @Nullable Commit commit;
  private transient @Nullable String write;

  S3Draft(Address target, boolean isFile, boolean overwrite, List<Path> inputs, Limits limits)
      throws IOException {
    if (("/" + target.key() + "/").matches("(?s).*/\\.{0,2}/.*")) {
      throw new IOException(
          "Cannot write to %s. Name a folder within the bucket, with no step that is empty, . or .."
              .formatted(target));
    }
    for (Path input : overwrite ? inputs : List.<Path>of()) {
      if (input.startsWith(target.toString())) {
        throw new IOException(
            "Cannot overwrite %s, because the job reads %s. Write to another folder."
                .formatted(target, input.toString().replaceFirst(":/", "://")));
      }
    }
    this.target = target;
    this.overwrite = overwrite;
    requireRoom(isFile);
    folder = LeasedFolder.in(draftsOf(target), limits.patience(), limits.partBytes());
    this.limits = limits;
  }

  private static Address draftsOf(Address target) {
    return target.parent().child(STAGING).child(target.name());
  }

  /** A commit that still has its marker is repeated, since readers take it for half done. */
  static boolean takeOver(Address target, WriteId id) throws IOException {
    for (Entry file : Store.below(draftsOf(target))) {
      if (Draft.isOfLowerTry(file.name(), id)) {
        LeasedFolder.remove(Address.of(file.location).parent());
      }
    }
    if (Store.head(target) != null) {
      return id.name().equals(Upload.writeOf(target));
    }
    return Marker.in(target) == null
        && Arrays.equals(Store.get(target.child(SUCCESS)), id.name().getBytes(UTF_8));
  }

  @Override
  public void sign(WriteId id) throws IOException {
    Store.put(folder.address.child(Draft.badgeOf(id)), new byte[0]);
    write = id.name();
  }

  private void requireRoom(boolean isFile) throws IOException {
    if (!overwrite) {
      Commit.requireFree(target);
    }
    boolean isObject = Store.head(target) != null;
    if (isObject && !overwrite) {
      throw Draft.alreadyExists(target);
    } else if (isFile ? Commit.holdsData(target) : isObject) {
      // Some stores cannot hold both for a moment, and others would show readers both.
      throw new IOException(
          "Cannot overwrite %s, which is %s. Delete it first."
              .formatted(target, isFile ? "a folder, by one file" : "one file, by a folder"));
    }
  }

  /** The ending keeps other tools' globs, such as {@code *.parquet}, off the file. */
  private static String staged(String name) {
    return name + ".staged";
  }

  @Override
  public NewFile newFile(String name) throws IOException {
    return folder.newFile(staged(name));
  }

  @Override
  public void deleteFile(String name) throws IOException {
    Transfers.despiteInterrupt(folder.address.child(staged(name)), Store::delete);
  }

  @Override
  public String locationOf(String name) {
    return folder.address.child(staged(name)).toString();
  }

  /** One object appears in one step, so it needs no marker. */
  @Override
  public NewFile result() throws IOException {
    return new Upload(target, limits.partBytes(), write, overwrite) {
      @Override
      public void commit() throws IOException {
        requireRoom(true);
        folder.requireLease();
        super.commit();
        tidy();
      }
    };
  }

  @Override
  public void publish(Map<String, String> winners) throws IOException {
    Map<Address, Entry> files = stagedFor(winners);
    commit = new Commit(target, folder, overwrite);
    commit.run(files, limits.copyBytes(), write == null ? "" : write);
    tidy();
  }

  private Map<Address, Entry> stagedFor(Map<String, String> winners) throws IOException {
    Map<String, Entry> stored = new HashMap<>();
    Store.below(folder.address).forEach(file -> stored.put(file.location, file));
    Map<Address, Entry> files = new HashMap<>();
    for (var winner : winners.entrySet()) {
      String source = locationOf(winner.getValue());
      Entry file = stored.get(source);
      if (file == null) {
        throw new IOException("Cannot commit " + target + ", since " + source + " has gone");
      }
      files.put(target.child(winner.getKey()), file);
    }
    return files;
  }

  private void tidy() {
    try {
      try {
        folder.sweep(true);
      } finally {
        folder.remove();
      }
    } catch (IOException ignored) {
      // The output is in place, so the job has succeeded. A later sweep gets what is left.
    }
  }

  @Override
  public void discard() throws IOException {
    boolean undone = false;
    try {
      undone = commit == null || commit.undo();
    } finally {
      if (undone) {
        folder.remove();
      } else {
        folder.release();
      }
    }
    if (!undone) {
      throw new IOException(
          "%s is half committed. The new files are kept in %s until the job is run again."
              .formatted(target, folder));
    }
  }
}
