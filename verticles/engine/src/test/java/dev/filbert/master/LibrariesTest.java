package dev.filbert.master;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Filbert on other class paths than its own. {@code scripts/check-embedding} has real old jars. */
class LibrariesTest {
  private static final String PROGRAM =
      """
      import dev.filbert.*;

      public class Main {
        record Parity(long value) {}

        public static void main(String[] masters) {
          for (String master : masters) {
            try {
              Filbert filbert = Filbert.start(master).await();
              var ones = filbert.newRun("").range(0, 5).mapToPair(n -> Pair.of(new Parity(n % 2), 1));
              var counts = ones.reduceByKey(Integer::sum).collect().eventually(filbert::close).await();
              System.out.println(counts.stream().map(Object::toString).sorted().toList());
            } catch (IllegalStateException refused) {
              System.out.println(refused.getMessage());
            }
          }
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void aSourceFileRunsLocallyWithoutHazelcastAndAClusterSaysWhatIsMissing() throws Exception {
    String missing =
        """
        A cluster needs Hazelcast 5.4 or later, which is not on the class path. Add it, or remove its exclusion from your build.
        A cluster needs vertx-hazelcast 5 or later, which is not on the class path. Add it, or remove its exclusion from your build.
        """;

    assertThat(
            run(
                without("hazelcast-"),
                "local[2]",
                "local-cluster[1,1,64]",
                "filbert://127.0.0.1:1"))
        .isEqualTo("[(Parity[value=0],3), (Parity[value=1],2)]\n" + missing + missing);
  }

  @Test
  void aLibraryThatIsTooOldIsNamedWithItsJarAndTheRemedy() throws Exception {
    Path old = folder.resolve("netty-transport-4.1.0.jar");
    try (var jar = FileSystems.newFileSystem(old, Map.of("create", true))) {
      Files.createFile(
          Files.createDirectories(jar.getPath("io/netty/channel")).resolve("Channel.class"));
    }
    List<String> classPath = without("netty-transport-4");
    classPath.add(old.toString());

    assertThat(run(classPath, "local"))
        .isEqualTo(
            "Filbert needs Netty 4.2 or later, but netty-transport-4.1.0.jar is older. Put a newer"
                + " io.netty:netty-bom first in your build's dependency management.\n");
  }

  private static List<String> without(String jar) {
    var entries =
        new ArrayList<>(List.of(System.getProperty("java.class.path").split(File.pathSeparator)));
    assertThat(entries.removeIf(entry -> new File(entry).getName().contains(jar))).isTrue();
    return entries;
  }

  private String run(List<String> classPath, String... masters) throws Exception {
    var java =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            String.join(File.pathSeparator, classPath),
            Files.writeString(folder.resolve("Main.java"), PROGRAM).toString());
    java.command().addAll(List.of(masters));
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    Process process = java.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      assertThat(process.waitFor()).as(Files.readString(err)).isZero();
      return Files.readString(out);
    } finally {
      process.destroyForcibly();
    }
  }
}
