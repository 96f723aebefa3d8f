package dev.filbert.generator;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary folder for the programs' files, with the engines' work folder inside. */
final class Scratch implements AutoCloseable {
  private final Path root;
  private int paths;

  Scratch() throws IOException {
    root = Files.createTempDirectory("filbert-generator");
    Files.createDirectory(workFolder());
  }

  Path workFolder() {
    return root.resolve("work");
  }

  /** A path that does not exist yet. */
  Path newPath() {
    return root.resolve("file-" + ++paths);
  }

  /** Deletes the map outputs and cached partitions that are on disk. */
  void loseBlocks() {
    for (File owner : workFolder().toFile().listFiles(File::isDirectory)) {
      for (File block : owner.listFiles((folder, name) -> name.startsWith("block-"))) {
        block.delete();
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
