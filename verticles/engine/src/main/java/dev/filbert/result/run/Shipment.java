package dev.filbert.result.run;

import dev.filbert.JobFailedException;
import dev.filbert.RunOptions;
import dev.filbert.id.RunId;
import dev.filbert.protocol.RunCode;
import dev.filbert.storage.BlobWriter;
import dev.filbert.storage.BlockId;
import dev.filbert.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * A run's jars and files: the submitter's class loader for them, and their way to the executors.
 */
final class Shipment {
  private static final int INLINE_SIZE = 64 << 10;

  private final RunId run;
  private final List<Path> jars;
  private final List<Path> files;
  private final ClassLoader loader;
  private final boolean ownsLoader;

  Shipment(RunId run, RunOptions options) {
    this.run = run;
    jars = absolute(options.getJars());
    files = absolute(options.getFiles());
    Set<Path> names = new HashSet<>();
    for (Path file : files) {
      if (!names.add(file.getFileName())) {
        throw new IllegalArgumentException(
            "Two files of the run are named "
                + file.getFileName()
                + ", and tasks find them by name.");
      }
    }
    ClassLoader given = options.getClassLoader();
    ClassLoader parent =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), Shipment.class.getClassLoader());
    ownsLoader = given == null && !jars.isEmpty();
    loader =
        given != null
            ? given
            : ownsLoader
                ? new URLClassLoader(jars.stream().map(Shipment::urlOf).toArray(URL[]::new), parent)
                : parent;
  }

  ClassLoader loader() {
    return loader;
  }

  boolean isEmpty() {
    return jars.isEmpty() && files.isEmpty();
  }

  /** Puts the files where executors can fetch them. It blocks, unless the shipment is empty. */
  RunCode ship(Storage storage, boolean local) {
    for (Path jar : jars) {
      if (!Files.isRegularFile(jar)) {
        throw new JobFailedException("The run's jar " + jar + " does not exist.", null);
      }
    }
    // Local executors share the submitter's classes, so they need no copy of the jars.
    return new RunCode(
        store(local ? List.of() : jars, "jar-", storage),
        store(files, "file-", storage),
        local ? loader : null);
  }

  void close() throws IOException {
    if (ownsLoader) {
      ((URLClassLoader) loader).close();
    }
  }

  private List<RunCode.ShippedFile> store(List<Path> paths, String prefix, Storage storage) {
    List<RunCode.ShippedFile> shipped = new ArrayList<>();
    for (Path path : paths) {
      try (InputStream in = new java.io.FileInputStream(path.toFile());
          var writer = new BlobWriter(storage, INLINE_SIZE)) {
        byte[] buffer = new byte[INLINE_SIZE];
        for (int read; (read = in.readNBytes(buffer, 0, buffer.length)) > 0; ) {
          writer.accept(buffer, read);
        }
        var id = new BlockId(run, prefix + shipped.size());
        shipped.add(
            new RunCode.ShippedFile(path.getFileName().toString(), writer.finish(() -> id, true)));
      } catch (IOException e) {
        throw new JobFailedException("Cannot ship " + e.getMessage(), e);
      }
    }
    return shipped;
  }

  private static List<Path> absolute(List<String> paths) {
    List<Path> absolute = new ArrayList<>();
    paths.forEach(path -> absolute.add(Path.of(path).toAbsolutePath()));
    return absolute;
  }

  private static URL urlOf(Path jar) {
    try {
      return jar.toUri().toURL();
    } catch (java.net.MalformedURLException e) {
      throw new IllegalArgumentException("Not a path to a jar: " + jar, e);
    }
  }
}
