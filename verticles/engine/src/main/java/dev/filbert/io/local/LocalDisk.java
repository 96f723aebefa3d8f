package dev.filbert.io.local;

import dev.filbert.WriteId;
import dev.filbert.io.fs.BulkStream;
import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileDraft;
import dev.filbert.io.fs.FileSystem;
import dev.filbert.io.fs.NewFile;
import dev.filbert.io.fs.TemporaryFolder;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the operating system has mounted, at the same place for the submitter and each executor. */
public final class LocalDisk implements FileSystem {
  private static final long serialVersionUID = 1;

  @Override
  public String locate(String path) throws IOException {
    Path absolute = pathOf(path).toAbsolutePath();
    Path plain = absolute.getRoot();
    for (Path name : absolute) {
      plain = name.toString().equals(".") ? plain : plain.resolve(name);
    }
    return locationOf(Swaps.locate(plain));
  }

  @Override
  public String resolve(String location) throws IOException {
    return locationOf(pathOf(location).toRealPath());
  }

  @Override
  public Path asPath(String location) {
    return Path.of(location);
  }

  @Override
  public @Nullable Entry find(String location) throws IOException {
    try {
      return describe(pathOf(location));
    } catch (AccessDeniedException e) {
      // A forbidden folder must not pass for an empty one.
      throw e;
    } catch (FileSystemException e) {
      return null;
    }
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    Path path = Swaps.locate(pathOf(folder));
    List<Entry> entries = new ArrayList<>();
    for (Path child : Files.isDirectory(path) ? Swaps.children(path) : List.<Path>of()) {
      try {
        entries.add(describe(child));
      } catch (FileSystemException e) {
        // That matters only if the child is wanted, and then listFiles meets it again.
        entries.add(new Entry(locationOf(child), Entry.Type.OTHER, 0, "", 0));
      }
    }
    return entries;
  }

  @Override
  public List<Entry> listFiles(String location, Predicate<Entry> wanted) throws IOException {
    return walk(location, wanted, new HashSet<>());
  }

  private List<Entry> walk(String location, Predicate<Entry> wanted, Set<Path> above)
      throws IOException {
    Path path = Swaps.locate(pathOf(location));
    var attributes = Files.readAttributes(path, BasicFileAttributes.class);
    Path real = attributes.isDirectory() ? path.toRealPath() : path;
    if (attributes.isRegularFile()) {
      return List.of(describe(path));
    } else if (!attributes.isDirectory()) {
      throw new IOException(
          ("The input %s is a pipe or a device, which a retry could not read again. Save it"
                  + " to a file first.")
              .formatted(path));
    } else if (!above.add(real)) {
      throw new IOException("The input " + path + " links to a folder that holds it");
    }
    long committed = commitTime(path);
    List<Entry> files = new ArrayList<>();
    for (Entry child : list(locationOf(path))) {
      if (wanted.test(child)) {
        files.addAll(
            child.type == Entry.Type.FILE ? List.of(child) : walk(child.location, wanted, above));
      }
    }
    above.remove(real);
    if (!Objects.equals(Folders.identityOf(path), attributes.fileKey())
        || commitTime(path) != committed) {
      // An overwrite has passed by.
      throw new NoSuchFileException(location);
    }
    return files;
  }

  /** Tells two outputs apart where the later has been given the inode of the earlier. */
  private static long commitTime(Path folder) {
    return folder.resolve(Draft.SUCCESS).toFile().lastModified();
  }

  private static Entry describe(Path path) throws IOException {
    var own = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    if (own.isSymbolicLink() && Files.isRegularFile(path)) {
      own = Files.readAttributes(path, BasicFileAttributes.class);
    }
    String location = locationOf(path);
    Entry.Type type = own.isDirectory() ? Entry.Type.FOLDER : Entry.Type.OTHER;
    return new Entry(
        location,
        own.isRegularFile() && !isGarbled(location) ? Entry.Type.FILE : type,
        own.size(),
        Long.toString(own.lastModifiedTime().to(TimeUnit.NANOSECONDS)),
        own.lastModifiedTime().toMillis());
  }

  private static String locationOf(Path path) {
    return path.toString().replace(File.separatorChar, '/');
  }

  private static Path pathOf(String location) throws IOException {
    if (isGarbled(location)) {
      throw new IOException(
          ("The name of %s is not in the charset of this process's locale. Rename it, or run"
                  + " with a locale such as LC_ALL=C.UTF-8.")
              .formatted(location));
    }
    return Path.of(location);
  }

  /** A string loses the bytes of a name that the locale cannot decode. */
  private static boolean isGarbled(String location) {
    int lost = location.lastIndexOf('\uFFFD');
    int end = location.indexOf('/', lost);
    return lost >= 0 && !new File(end < 0 ? location : location.substring(0, end)).exists();
  }

  @Override
  public InputStream read(Entry file, long start, long end) throws IOException {
    file.requireSame(find(file.location));
    // Unlike a channel, this survives an interrupt.
    var in = new RandomAccessFile(file.location, "r");
    in.seek(start);
    return new BulkStream() {
      private long left = end - start;

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int n = left == 0 ? -1 : in.read(into, offset, (int) Math.min(length, left));
        left -= Math.max(n, 0);
        return n;
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }

  @Override
  public TemporaryFolder newTemporaryFolder(String path) throws IOException {
    return CheckpointFolder.in(Path.of(path).toAbsolutePath());
  }

  @Override
  public NewFile newFile(String location) throws IOException {
    return LoneFile.at(pathOf(location), true);
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) throws IOException {
    try (NewFile file = LoneFile.at(pathOf(location), false)) {
      file.write(content);
      try {
        file.commit();
        return true;
      } catch (FileAlreadyExistsException e) {
        return false;
      }
    }
  }

  @Override
  public void delete(List<String> locations) throws IOException {
    for (String location : locations) {
      Files.deleteIfExists(pathOf(location));
    }
  }

  @Override
  public boolean takeOver(String path, WriteId id) throws IOException {
    return Signatures.takeOver(Path.of(path).toAbsolutePath(), id);
  }

  @Override
  public FileDraft createFile(String path, boolean overwrite, List<Path> inputs)
      throws IOException {
    return Staging.create(Path.of(path).toAbsolutePath(), overwrite, inputs);
  }

  @Override
  public Draft create(String path, boolean overwrite, List<Path> inputs) throws IOException {
    return Staging.create(Path.of(path).toAbsolutePath(), overwrite, inputs);
  }
}
