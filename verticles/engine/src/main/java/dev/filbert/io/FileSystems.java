package dev.filbert.io;

import dev.filbert.io.fs.FileSystem;
import dev.filbert.io.fs.Scheme;
import dev.filbert.io.local.LocalDisk;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.regex.Pattern;

/** The one place that knows which file systems there are. */
public final class FileSystems {
  /** A URL that would pass for a relative path. One letter is a drive. */
  private static final Pattern ONE_SLASH = Pattern.compile("\\p{Alpha}\\p{Alnum}+:/");

  private FileSystems() {}

  /** The file system of a path such as {@code s3://bucket/key}, or else the local disk. */
  public static FileSystem of(String path) {
    if (path.isEmpty()) {
      throw new IllegalArgumentException("The path is empty");
    }
    int end = path.indexOf("://");
    if (end < 0) {
      if (ONE_SLASH.matcher(path).lookingAt()) {
        throw new IllegalArgumentException(
            ("Cannot use a path that starts with %s and one slash. Write s3://bucket/key as a"
                    + " String, since a Path or File drops the other, or ./ before a local folder.")
                .formatted(path.substring(0, path.indexOf('/'))));
      }
      return new LocalDisk();
    }
    String name = path.substring(0, end);
    for (Scheme scheme : ServiceLoader.load(Scheme.class)) {
      if (scheme.name().equals(name)) {
        return scheme.fileSystem();
      }
    }
    // The rest of a URL may hold a password.
    throw new IllegalArgumentException(
        name.equals("s3")
            ? "A path that starts with s3:// needs dev.filbert:filbert-s3 on the class path"
            : ("Cannot use a path that starts with %s://. Give one on a mounted file system or"
                    + " one that starts with s3://, not a URL.")
                .formatted(name));
  }

  /** One spelling of a path, as the locations of the files below it start. It does no I/O. */
  public static String nameOf(String path) {
    if (path.contains("://")) {
      return path.replaceFirst("/+\\z", "");
    }
    Path plain = Path.of(path).toAbsolutePath().normalize();
    return plain.toString().replace(plain.getFileSystem().getSeparator(), "/");
  }
}
