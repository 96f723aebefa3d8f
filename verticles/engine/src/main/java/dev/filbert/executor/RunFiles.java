package dev.filbert.executor;

import static java.util.Objects.requireNonNull;

import dev.filbert.code.CodeLoader;
import dev.filbert.code.InstalledCode;
import dev.filbert.io.local.Folders;
import dev.filbert.protocol.RunCode;
import dev.filbert.serial.Codec;
import dev.filbert.storage.Blob;
import dev.filbert.storage.Frame;
import dev.filbert.storage.Frames;
import dev.filbert.storage.ScratchFolder;
import dev.filbert.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** An executor's copies of a run's jars and files, and the run's class loader. */
final class RunFiles {
  private final Codec codec;
  private final Map<String, Path> files = new HashMap<>();
  private final Map<Path, Blob> copies = new HashMap<>();
  private final Storage storage;
  private @Nullable CodeLoader ownLoader;

  /** Fetches what the run ships. Blocks. */
  RunFiles(RunCode code, ClassLoader parent, Storage storage) throws IOException {
    this.storage = storage;
    List<Path> jars = new ArrayList<>();
    try {
      for (RunCode.ShippedFile jar : code.jars()) {
        jars.add(place(jar));
      }
      for (RunCode.ShippedFile file : code.files()) {
        files.put(file.name(), place(file));
      }
      fetchMissing();
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
    RunCode.Origin origin = code.origin();
    Approval approval =
        origin == null || InstalledCode.of(parent).matches(origin.installed())
            ? null
            : new Approval(origin, storage);
    if (!jars.isEmpty() || approval != null) {
      ownLoader = CodeLoader.forExecutor(jars, parent, approval);
    }
    codec =
        Codec.of(ownLoader != null ? ownLoader : code.loader() != null ? code.loader() : parent);
  }

  Codec codec() {
    return codec;
  }

  Path file(String name) {
    Path path = files.get(name);
    if (path == null) {
      throw new IllegalArgumentException(
          "The run ships no file named '"
              + name
              + "'. RunOptions.addFile has added "
              + new TreeSet<>(files.keySet())
              + ".");
    }
    return path;
  }

  void close() throws IOException {
    if (ownLoader != null) {
      ownLoader.close();
    }
    copies.keySet().forEach(copy -> Folders.deleteTree(requireNonNull(copy.getParent())));
  }

  /** Fetches the copies that are not there, as after a cleaner has been in the scratch folder. */
  synchronized void fetchMissing() {
    for (Map.Entry<Path, Blob> copy : copies.entrySet()) {
      if (!Files.exists(copy.getKey())) {
        fetch(copy.getValue(), copy.getKey());
      }
    }
  }

  private Path place(RunCode.ShippedFile file) throws IOException {
    Path path = storage.shelf().scratch().newPath("shipped").resolve(file.name());
    copies.put(path, file.content());
    return path;
  }

  private void fetch(Blob content, Path path) {
    ScratchFolder scratch = storage.shelf().scratch();
    Frames frames = storage.store().read(content);
    try {
      // It gets its name only once it is whole.
      Path part = scratch.newPath("part");
      try (OutputStream out = Files.newOutputStream(part)) {
        for (Frame frame = new Frame(); frames.next(frame); ) {
          out.write(frame.bytes(), 0, frame.length());
        }
        Files.createDirectories(path.getParent());
        Files.move(part, path);
      } finally {
        Files.deleteIfExists(part);
      }
    } catch (IOException e) {
      throw scratch.writeFailure(e);
    }
  }
}
