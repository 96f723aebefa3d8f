package dev.filbert.code;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CodeDigestTest {
  private static final ClassLoader SYSTEM = ClassLoader.getSystemClassLoader();

  @TempDir Path folder;

  @Test
  void aJarCountsByItsContentAlone() throws IOException {
    assertThat(digestOf(jar("a.jar", "helper", 1)))
        .isEqualTo(digestOf(jar("b.jar", "helper", 2)))
        .isNotEqualTo(digestOf(jar("c.jar", "helpeR", 1)))
        .isNotEqualTo(CodeDigest.of(SYSTEM));
  }

  @Test
  void aFolderCountsByItsClasses() throws IOException {
    Files.writeString(folder.resolve("Helper.class"), "one");
    String first = digestOf(folder);
    Files.writeString(folder.resolve("output.csv"), "data");
    assertThat(digestOf(folder)).isEqualTo(first);
    Files.writeString(folder.resolve("Helper.class"), "two");
    assertThat(digestOf(folder)).isNotEqualTo(first);
  }

  @Test
  void codeThatIsNotOnDiskIsLikeNoOther() {
    ClassLoader loader = new ClassLoader(SYSTEM) {};
    assertThat(CodeDigest.of(loader))
        .isEqualTo(CodeDigest.of(loader))
        .isNotEqualTo(CodeDigest.of(new ClassLoader(SYSTEM) {}));
  }

  private Path jar(String name, String helper, int built) throws IOException {
    try (var out = new ZipOutputStream(Files.newOutputStream(folder.resolve(name)))) {
      var entry = new ZipEntry("Helper.class");
      entry.setTime(built * 1_000_000_000_000L);
      out.putNextEntry(entry);
      out.write(helper.getBytes(UTF_8));
    }
    return folder.resolve(name);
  }

  private static String digestOf(Path entry) throws IOException {
    try (var loader = new URLClassLoader(new URL[] {entry.toUri().toURL()}, SYSTEM)) {
      return CodeDigest.of(loader);
    }
  }
}
