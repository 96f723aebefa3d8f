package dev.filbert.code;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.CRC32;

/** The jars and folders behind a class loader. */
public final class ClassPath {
  private ClassPath() {}

  /**
   * The system's entries, and those that build tools and launchers keep in loaders of their own.
   */
  public static Set<String> of(ClassLoader loader) {
    Set<String> entries = new LinkedHashSet<>();
    for (String property : new String[] {"java.class.path", "jdk.module.path"}) {
      for (String entry : System.getProperty(property, "").split(File.pathSeparator, -1)) {
        entries.add(entry);
      }
    }
    for (ClassLoader each = loader; each != null; each = each.getParent()) {
      if (each instanceof URLClassLoader urls) {
        for (URL url : urls.getURLs()) {
          if (url.getProtocol().equals("file")) {
            entries.add(pathOf(url.toString()).toString());
          }
        }
      }
    }
    entries.remove("");
    return entries;
  }

  /** The real paths of the entries that exist, and of those that their manifests add. */
  static Set<Path> expanded(ClassLoader loader) {
    Set<Path> found = new LinkedHashSet<>();
    for (String entry : of(loader)) {
      expand(Path.of(entry), found);
    }
    return found;
  }

  /**
   * The jars, each followed by those that its manifest adds, in the order in which a loader
   * searches them. An added one is left out if the same bytes are {@code installed}. It blocks.
   */
  public static List<Path> withLibraries(List<Path> jars, ClassLoader installed) {
    Set<Path> found = new LinkedHashSet<>();
    for (Path jar : jars) {
      Set<Path> reached = new LinkedHashSet<>();
      expand(jar, reached);
      found.add(jar);
      reached.stream()
          .skip(1)
          .filter(each -> Files.isRegularFile(each) && !InstalledCode.of(installed).hasCopyOf(each))
          .forEach(found::add);
    }
    return List.copyOf(found);
  }

  private static void expand(Path entry, Set<Path> found) {
    try {
      Path real = entry.toRealPath();
      if (found.add(real) && Files.isRegularFile(real)) {
        try (var jar = new JarFile(real.toFile(), false)) {
          Manifest manifest = jar.getManifest();
          String more =
              manifest == null
                  ? null
                  : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
          for (String url : more == null ? new String[0] : more.strip().split(" +", -1)) {
            expand(pathOf(real.toUri().resolve(url).toString()), found);
          }
        }
      }
    } catch (IOException | IllegalArgumentException unusable) {
      // The JVM passes over such an entry too.
    }
  }

  /** The path of a {@code file:} URL. */
  static Path pathOf(String url) {
    try {
      return new File(new URI(url)).toPath();
    } catch (URISyntaxException notEscaped) {
      return Path.of(url.substring("file:".length()));
    }
  }

  public static long checksum(InputStream content) throws IOException {
    try (content) {
      var checksum = new CRC32();
      byte[] buffer = new byte[32 << 10];
      for (int read; (read = content.read(buffer)) > 0; ) {
        checksum.update(buffer, 0, read);
      }
      return checksum.getValue();
    }
  }
}
