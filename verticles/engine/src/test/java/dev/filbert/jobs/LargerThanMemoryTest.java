package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargerThanMemoryTest {
  @Test
  void shufflesFinishOnMoreDataThanTheHeapHolds(@TempDir Path work) throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process child =
        new ProcessBuilder(
                java,
                "-Xmx64m",
                "-Djava.io.tmpdir=" + work,
                "-cp",
                System.getProperty("java.class.path"),
                LargerThanMemory.class.getName(),
                "200")
            .redirectErrorStream(true)
            .start();
    try {
      String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

      assertThat(child.waitFor()).as(output).isZero();
      assertThat(output.lines().filter(line -> line.contains(" 200 "))).hasSize(8);
      assertThat(work).isEmptyDirectory();
    } finally {
      child.destroyForcibly();
    }
  }
}
