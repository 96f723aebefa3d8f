package dev.filbert.delta.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileSystem;
import dev.filbert.io.fs.NewFile;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.DataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A file system in Kernel's terms. Commits do not pass through here. */
final class KernelFiles implements FileIO {
  final FileSystem system;

  /** The last listing, whose files never change, so that reading one takes one request. */
  private final NavigableMap<String, Entry> listed = new TreeMap<>();

  KernelFiles(FileSystem system) {
    this.system = system;
  }

  Entry find(String path) throws IOException {
    String location = KernelEngine.locationOf(path);
    Entry entry = listed.containsKey(location) ? listed.get(location) : system.find(location);
    if (entry == null) {
      // Kernel knows a missing file by this class alone.
      throw new FileNotFoundException(location + " is not there");
    }
    return entry;
  }

  @Override
  public CloseableIterator<FileStatus> listFrom(String path) throws IOException {
    listed.clear();
    for (Entry entry : system.list(path.substring(0, path.lastIndexOf('/')))) {
      if (entry.type == Entry.Type.FILE && Character.isDigit(entry.name().charAt(0))) {
        listed.put(entry.location, entry);
      }
    }
    if (listed.isEmpty()) {
      throw new FileNotFoundException(path);
    }
    return Utils.toCloseableIterator(
        listed.tailMap(path).values().stream().map(KernelFiles::status).toList().iterator());
  }

  @Override
  public FileStatus getFileStatus(String path) throws IOException {
    return status(find(path));
  }

  private static FileStatus status(Entry entry) {
    return FileStatus.of(entry.location, entry.size, entry.modified);
  }

  @Override
  public String resolvePath(String path) {
    return path;
  }

  /** A new file makes its own folders. */
  @Override
  public boolean mkdirs(String path) {
    return true;
  }

  @Override
  public boolean delete(String path) throws IOException {
    system.delete(List.of(path));
    return true;
  }

  @Override
  public Optional<String> getConf(String key) {
    return Optional.empty();
  }

  @Override
  public void copyFileAtomically(String from, String to, boolean overwrite) {
    throw new UnsupportedOperationException("Only a catalog's commits are copied");
  }

  @Override
  public InputFile newInputFile(String path, long size) {
    return new InputFile() {
      @Override
      public long length() throws IOException {
        return find(path).size;
      }

      @Override
      public String path() {
        return path;
      }

      @Override
      public SeekableInputStream newStream() throws IOException {
        return new Reading(find(path));
      }
    };
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new OutputFile() {
      @Override
      public String path() {
        return path;
      }

      @Override
      public PositionOutputStream create(boolean atomic) {
        throw new UnsupportedOperationException("Only Kernel's own Parquet writer asks for this");
      }

      @Override
      public void writeAtomically(CloseableIterator<String> lines, boolean overwrite)
          throws IOException {
        if (!overwrite) {
          throw new UnsupportedOperationException("Only a committer may claim " + path);
        }
        try (NewFile file = system.newFile(path)) {
          file.write((String.join("\n", lines.toInMemoryList()) + "\n").getBytes(UTF_8));
          file.commit();
        }
      }
    };
  }

  private final class Reading extends SeekableInputStream {
    private final Entry file;
    private long position;
    private @Nullable InputStream rest;

    Reading(Entry file) {
      this.file = file;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long to) throws IOException {
      close();
      position = to;
    }

    /** Asks for just this range, since one file holds many deletion vectors. */
    @Override
    public void readFully(byte[] into, int offset, int length) throws IOException {
      try (var range = new DataInputStream(system.read(file, position, position + length))) {
        range.readFully(into, offset, length);
      }
      seek(position + length);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      rest = rest == null ? system.read(file, position, file.size) : rest;
      int count = rest.read(into, offset, length);
      position += Math.max(count, 0);
      return count;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public void close() throws IOException {
      if (rest != null) {
        rest.close();
        rest = null;
      }
    }
  }
}
