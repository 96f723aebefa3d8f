package dev.filbert.submitter;

import dev.filbert.JobFailedException;
import dev.filbert.RunOptions;
import dev.filbert.code.ClassPath;
import dev.filbert.code.CodeDigest;
import dev.filbert.code.CodeLoader;
import dev.filbert.code.Copy;
import dev.filbert.code.InstalledCode;
import dev.filbert.code.VersionConflict;
import dev.filbert.id.RunId;
import dev.filbert.protocol.RunCode;
import dev.filbert.storage.BlobWriter;
import dev.filbert.storage.BlockId;
import dev.filbert.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A run's jars and files: the submitter's class loader for them, and their way to the executors.
 */
final class Shipment {
  private static final int INLINE_SIZE = 64 << 10;

  private final RunId run;
  private final List<Path> jars;
  private final List<Path> files;
  private final ClassLoader loader;
  private final ClassLoader installed;
  private final @Nullable CodeLoader ownLoader;

  /** The first executor's copy of each class that this process lacks, such as a driver. */
  private final Map<String, Copy> adopted = new ConcurrentHashMap<>();

  private volatile @Nullable String digest;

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
    ClassLoader given = options.getClassLoader() != null ? options.getClassLoader() : callers();
    boolean loadsJars =
        !jars.isEmpty() && given instanceof CodeLoader code && code.jars().equals(jars);
    ownLoader = jars.isEmpty() || loadsJars ? null : CodeLoader.forCaller(jars, given);
    loader = ownLoader != null ? ownLoader : given;
    installed = loadsJars ? given.getParent() : given;
  }

  /** The thread's loader, or a child of it whose code is calling, as in {@code java Main.java}. */
  private static ClassLoader callers() {
    ClassLoader threads =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), Shipment.class.getClassLoader());
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames -> {
              for (var each = frames.iterator(); each.hasNext(); ) {
                ClassLoader loader = each.next().getDeclaringClass().getClassLoader();
                if (loader != null && loader.getParent() == threads) {
                  return loader;
                }
              }
              return threads;
            });
  }

  ClassLoader loader() {
    return loader;
  }

  /** Of the run's code and files. It blocks. */
  String digest() {
    String known = digest;
    if (known == null) {
      var text = new StringBuilder(CodeDigest.of(loader));
      for (Path file : files) {
        try (InputStream in = new java.io.FileInputStream(file.toFile())) {
          text.append(file.getFileName()).append('/').append(ClassPath.checksum(in));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      known = text.toString();
      digest = known;
    }
    return known;
  }

  boolean isEmpty() {
    return jars.isEmpty() && files.isEmpty();
  }

  /** Puts the files where executors can fetch them. It blocks, unless it is local and empty. */
  RunCode ship(Storage storage, boolean local) {
    for (Path jar : jars) {
      if (!Files.isRegularFile(jar)) {
        throw new JobFailedException("The run's jar " + jar + " does not exist.", null);
      }
    }
    if (local) {
      // Local executors share the submitter's classes, so they need no copy of the jars.
      return new RunCode(List.of(), store(files, "file-", storage), loader);
    }
    List<RunCode.ShippedFile> shippedJars =
        store(ClassPath.withLibraries(jars, installed), "jar-", storage);
    if (loader instanceof CodeLoader code && code.isOutdated()) {
      throw new JobFailedException(
          code.jars().get(0) + " has changed since the program was loaded. Run it again.", null);
    }
    var origin = new RunCode.Origin(run, storage.address(), InstalledCode.of(installed).digest());
    return new RunCode(shippedJars, store(files, "file-", storage), null, origin);
  }

  /** Decides whether an executor's installed copies are the run's version. It blocks. */
  RunCode.Verdict judge(RunCode.Proposal proposal) {
    InstalledCode here = InstalledCode.of(installed);
    boolean lasting = true;
    Set<String> homes = new HashSet<>();
    try {
      for (Copy copy : proposal.copies()) {
        Copy theirs = placed(copy, "on an executor at " + proposal.host());
        Copy own = here.find(copy.name());
        if (own != null && !own.isData()) {
          homes.add(own.home());
        }
        // Data follows the class that uses it. An unrelated jar may have a file of the same name.
        Copy wanted;
        if (own != null && homes.contains(own.home())) {
          wanted = placed(own, "at the submitter");
        } else {
          wanted = adopted.computeIfAbsent(copy.name(), first -> theirs);
          lasting = false;
        }
        if (wanted.checksum() != theirs.checksum()) {
          return new RunCode.Verdict(
              ("The run has two versions of %s: one in %s, and another in %s. Install the same"
                      + " one on every node, or ship its jar with --jar or RunOptions.addJar.")
                  .formatted(copy.title(), wanted.home(), theirs.home()),
              false);
        }
      }
      return new RunCode.Verdict(null, lasting);
    } catch (VersionConflict conflict) {
      return new RunCode.Verdict("At the submitter, " + conflict.getMessage(), false);
    }
  }

  void close() throws IOException {
    if (ownLoader != null) {
      ownLoader.close();
    }
  }

  private static Copy placed(Copy copy, String where) {
    return new Copy(copy.name(), copy.checksum(), copy.home() + " " + where);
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
}
