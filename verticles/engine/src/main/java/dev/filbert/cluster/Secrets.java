package dev.filbert.cluster;

import dev.filbert.config.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Set;

/** Secrets from the environment or else the state folder, made on first use. The calls block. */
public final class Secrets {
  private Secrets() {}

  /** What a node must know to join the cluster. */
  public static String clusterSecret(Settings settings) {
    return find("FILBERT_SECRET", settings.stateDir().resolve("secret"));
  }

  /** What a client must show to use the HTTP API. */
  public static String httpToken(Settings settings) {
    return find("FILBERT_TOKEN", settings.stateDir().resolve("token"));
  }

  /** 256 random bits, as text. */
  public static String generate() {
    byte[] bits = new byte[32];
    new SecureRandom().nextBytes(bits);
    return HexFormat.of().formatHex(bits);
  }

  /** Synchronized, since a JVM cannot wait for a file lock that it holds itself. */
  private static synchronized String find(String variable, Path file) {
    String given = System.getenv().getOrDefault(variable, "").strip();
    if (!given.isEmpty()) {
      return given;
    }
    try {
      if (!Files.exists(file) || Files.size(file) == 0) {
        create(file);
      }
      String stored = Files.readString(file).replace("\uFEFF", "").strip();
      if (stored.isEmpty()) {
        throw new IOException("it is blank");
      }
      return stored;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot use %s (%s). Set %s, or point the setting 'state-dir' at a writable folder."
              .formatted(file, e, variable),
          e);
    }
  }

  /** Makes a folder that only its owner can enter, unless it exists. */
  public static void createOwnersFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, permissions(folder, "rwx------"));
    }
  }

  /** Makes an empty file that only its owner can read, unless it exists. */
  public static void createOwnersFile(Path file) throws IOException {
    try {
      Files.createFile(file, permissions(file, "rw-------"));
    } catch (FileAlreadyExistsException kept) {
      // Its permissions are the user's choice.
    }
  }

  private static void create(Path file) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent(), permissions(file, "rwx------"));
    var options = Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try (FileChannel channel = FileChannel.open(file, options, permissions(file, "rw-------"))) {
      // Nodes that start together must end up with one secret. Closing releases the lock.
      channel.lock();
      if (channel.size() == 0) {
        channel.write(StandardCharsets.UTF_8.encode(generate() + "\n"));
      }
    }
  }

  private static FileAttribute<?>[] permissions(Path file, String mode) {
    if (!file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      return new FileAttribute<?>[0];
    }
    return new FileAttribute<?>[] {
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))
    };
  }
}
