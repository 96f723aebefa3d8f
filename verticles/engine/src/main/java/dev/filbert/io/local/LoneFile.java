package dev.filbert.io.local;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** A file outside any draft. It grows under a hidden name, and gets its own at the commit. */
final class LoneFile extends AttemptFile {
  private final Path hidden;
  private final Path target;
  private final boolean replaces;

  private LoneFile(Path hidden, Path target, boolean replaces) throws IOException {
    super(hidden, target);
    this.hidden = hidden;
    this.target = target;
    this.replaces = replaces;
  }

  static LoneFile at(Path target, boolean replaces) throws IOException {
    makeFolder(parentOf(target));
    return new LoneFile(target.resolveSibling("." + UUID.randomUUID() + ".tmp"), target, replaces);
  }

  private static Path parentOf(Path path) {
    return requireNonNull(path.getParent(), "The root is not a file");
  }

  private static void makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      makeFolder(parentOf(folder));
      Files.createDirectories(folder);
      Folders.sync(parentOf(folder));
    }
  }

  @Override
  public void commit() throws IOException {
    super.commit();
    try {
      if (replaces) {
        Files.move(hidden, target, ATOMIC_MOVE);
      } else {
        // Unlike a rename, this fails if the name is taken.
        Files.createLink(target, hidden);
      }
    } finally {
      Files.deleteIfExists(hidden);
    }
    Folders.sync(parentOf(target));
  }
}
