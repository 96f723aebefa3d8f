package dev.filbert.s3;

import dev.filbert.WriteId;
import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileDraft;
import dev.filbert.io.fs.FileSystem;
import dev.filbert.io.fs.NewFile;
import dev.filbert.io.fs.Ranges;
import dev.filbert.io.fs.TemporaryFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** S3, or a store that speaks its protocol. It holds no key: each process finds its own. */
record S3FileSystem(Limits limits) implements FileSystem {
  /** Long, since a checkpoint that is wrongly taken for abandoned costs a whole run. */
  private static final Duration CHECKPOINT_LEASE = Duration.ofMinutes(30);

  @Override
  public String locate(String path) {
    return Address.of(path.replaceFirst("/+\\z", "")).toString();
  }

  @Override
  public String resolve(String location) {
    return location;
  }

  @Override
  public Path asPath(String location) {
    return Path.of(location);
  }

  @Override
  public @Nullable Entry find(String location) throws IOException {
    Address at = Address.of(location);
    if (at.key().isEmpty()) {
      Store.isFolder(at); // Fails if there is no such bucket.
      return Store.folder(at);
    }
    try {
      Entry file = Store.head(at);
      return file != null || !Store.isFolder(at) ? file : Store.folder(at);
    } catch (Client.Refused e) {
      // The answer to a HEAD gives no reason, and may be 403 just because the key is missing.
      if (e.status < 500 && Store.isFolder(at)) {
        return Store.folder(at);
      }
      throw e;
    }
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    return Store.children(Address.of(locate(folder))).stream()
        .filter(S3FileSystem::isFile)
        .toList();
  }

  @Override
  public List<Entry> listFiles(String location, Predicate<Entry> wanted) throws IOException {
    Address top = Address.of(locate(location));
    List<Entry> all = Store.below(top);
    if (all.isEmpty()) {
      Entry file = top.key().isEmpty() ? null : Store.head(top);
      return file == null ? List.of() : List.of(file);
    }
    List<Entry> files = new ArrayList<>();
    for (Entry file : all) {
      if (isFile(file)
          && Address.of(file.location).above().stream()
              .takeWhile(folder -> folder.key().length() > top.key().length())
              .allMatch(folder -> wanted.test(Store.folder(folder)))
          && wanted.test(file)) {
        files.add(file);
      }
    }
    return files;
  }

  /** Consoles and older tools make empty objects that stand for folders. */
  static boolean isFile(Entry entry) {
    return !entry.location.endsWith("/") && !entry.location.endsWith("_$folder$");
  }

  @Override
  public List<Entry> search(Search search) throws IOException {
    return WholeOutputs.search(this, search, limits.patience());
  }

  @Override
  public InputStream read(Entry file, long start, long end) {
    return new Download(file, start, end);
  }

  @Override
  public Ranges ranges(Entry file) {
    return new ReadAhead(file);
  }

  /** Every read has named its version. */
  @Override
  public void requireUnchanged(Entry file) {}

  @Override
  public TemporaryFolder newTemporaryFolder(String path) throws IOException {
    Address parent = Address.of(locate(path)).child(".filbert-checkpoints-v1");
    var folder = LeasedFolder.in(parent, CHECKPOINT_LEASE, limits.partBytes());
    try {
      folder.sweep(false);
    } catch (IOException ignored) {
      // Another's remains are no reason to fail this run.
    }
    return folder;
  }

  @Override
  public NewFile newFile(String location) throws IOException {
    return new Upload(Address.of(location), limits.partBytes());
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) throws IOException {
    Address at = Address.of(location);
    // Some stores ignore the condition, overwrite, and report success.
    Address probe = at.parent().child(".filbert-probe-" + UUID.randomUUID());
    try {
      Store.put(probe, new byte[] {0});
      if (Store.putIf(probe, null, new byte[] {1})) {
        throw new IOException(
            "Cannot commit %s: the store ignores If-None-Match, so writers could lose commits"
                .formatted(at));
      }
    } finally {
      Transfers.despiteInterrupt(probe, Store::delete);
    }
    return Store.putIf(at, null, content);
  }

  @Override
  public void dropUnfinished(String folder, Predicate<Entry> dead) throws IOException {
    Multipart.abortBelow(Address.of(locate(folder)), dead);
  }

  @Override
  public void delete(List<String> locations) throws IOException {
    Store.delete(locations);
  }

  @Override
  public Draft create(String path, boolean overwrite, List<Path> inputs) throws IOException {
    return new S3Draft(Address.of(locate(path)), false, overwrite, inputs, limits);
  }

  @Override
  public boolean takeOver(String path, WriteId id) throws IOException {
    return S3Draft.takeOver(Address.of(locate(path)), id);
  }

  @Override
  public FileDraft createFile(String path, boolean overwrite, List<Path> inputs)
      throws IOException {
    return new S3Draft(Address.of(locate(path)), true, overwrite, inputs, limits);
  }
}
