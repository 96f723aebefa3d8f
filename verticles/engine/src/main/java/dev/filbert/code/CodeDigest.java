package dev.filbert.code;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/**
 * Names all the code behind a class loader: each entry of its jars and each class in its folders,
 * wherever they lie and whenever they were built. Code that cannot be told gets a name of its own.
 */
public final class CodeDigest {
  private static final Map<ClassLoader, String> KNOWN = new WeakHashMap<>();

  private CodeDigest() {}

  /** As 64 hex digits. It blocks, and reads a loader's files once. */
  public static String of(ClassLoader loader) {
    synchronized (KNOWN) {
      String digest = KNOWN.get(loader);
      if (digest == null) {
        digest = sha256(describe(loader).getBytes(UTF_8));
        KNOWN.put(loader, digest);
      }
      return digest;
    }
  }

  public static String sha256(byte[] bytes) {
    return HexFormat.of().formatHex(newSha256().digest(bytes));
  }

  public static String sha256(Path file) throws IOException {
    try (var in = new DigestInputStream(Files.newInputStream(file), newSha256())) {
      in.transferTo(OutputStream.nullOutputStream());
      return HexFormat.of().formatHex(in.getMessageDigest().digest());
    }
  }

  private static MessageDigest newSha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JVM has SHA-256", e);
    }
  }

  private static String describe(ClassLoader loader) {
    ClassLoader system = ClassLoader.getSystemClassLoader();
    Set<Path> entries = ClassPath.expanded(loader);
    var text = new StringBuilder();
    try {
      if (loader != system) {
        if (!isOnDisk(loader) || (loader instanceof CodeLoader code && code.isOutdated())) {
          return UUID.randomUUID().toString();
        }
        ClassLoader parent = loader.getParent();
        if (parent != null && parent != ClassLoader.getPlatformClassLoader()) {
          text.append(of(parent));
          entries.removeAll(ClassPath.expanded(parent));
        }
      }
      // What has changed since the JVM started may not be what it has loaded.
      long loaded =
          loader == system ? ManagementFactory.getRuntimeMXBean().getStartTime() : Long.MAX_VALUE;
      for (Path entry : entries) {
        text.append(checksumsOf(entry, loaded));
      }
      return text.toString();
    } catch (IOException | UncheckedIOException unknown) {
      return UUID.randomUUID().toString();
    }
  }

  private static boolean isOnDisk(ClassLoader loader) {
    return loader instanceof URLClassLoader urls
        && Stream.of(urls.getURLs()).allMatch(url -> url.getProtocol().equals("file"));
  }

  private static Map<String, Long> checksumsOf(Path entry, long loaded) throws IOException {
    Map<String, Long> checksums = new TreeMap<>();
    if (Files.isDirectory(entry)) {
      // Only classes, since a folder such as "." also holds data and output.
      for (Path file : classesIn(entry)) {
        requireUnchanged(file, loaded);
        checksums.put(
            entry.relativize(file).toString(),
            ClassPath.checksum(new FileInputStream(file.toFile())));
      }
    } else {
      requireUnchanged(entry, loaded);
      try (var jar = new ZipFile(entry.toFile())) {
        jar.stream().forEach(it -> checksums.put(it.getName(), it.getSize() << 32 | it.getCrc()));
      }
    }
    return checksums;
  }

  private static List<Path> classesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(Copy.CLASS)).toList();
    }
  }

  private static void requireUnchanged(Path file, long since) throws IOException {
    // A copy can keep its time of modification, but not this one.
    boolean unix = file.getFileSystem().supportedFileAttributeViews().contains("unix");
    long changed =
        ((FileTime) Files.getAttribute(file, unix ? "unix:ctime" : "lastModifiedTime")).toMillis();
    if (changed > since && changed <= System.currentTimeMillis()) {
      throw new IOException(file + " has changed");
    }
  }
}
