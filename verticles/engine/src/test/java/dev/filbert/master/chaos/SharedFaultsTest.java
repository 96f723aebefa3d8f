package dev.filbert.master.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.Pair;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import dev.filbert.master.Node.Role;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A shared dataset, while the processes of its cluster are killed. */
class SharedFaultsTest {
  private static final long TOTAL = 999 * 1000 / 2;

  @Test
  void itServesOtherNodesAndOutlivesTheLeaderAndAnExecutor(@TempDir Path folder) throws Exception {
    Path marks = Files.createDirectory(folder.resolve("marks"));
    try (var bed = new Testbed(folder, Testbed.Layout.APART, false)) {
      bed.start();
      Dataset<Long> reader = sums(bed.filbert().newRun("reader"), marks);
      assertThat(reader.reduce(Long::sum).await()).isEqualTo(TOTAL);

      Filbert other = bed.addSubmitter();
      assertThat(total(other, marks)).isEqualTo(TOTAL);
      other.close().await();
      assertThat(marks.toFile().list()).hasSize(6);

      bed.leader().jvm.close();
      assertThat(total(bed.filbert(), marks)).isEqualTo(TOTAL);
      assertThat(reader.reduce(Long::sum).await()).isEqualTo(TOTAL);
      assertThat(marks.toFile().list()).hasSize(6);

      bed.withRole(Role.EXECUTOR).get(0).jvm.close();
      assertThat(total(bed.filbert(), marks)).isEqualTo(TOTAL);
      assertThat(reader.reduce(Long::sum).await()).isEqualTo(TOTAL);
      assertThat(marks.toFile().list().length).isBetween(7, 11);
    }
  }

  private static long total(Filbert filbert, Path marks) {
    Run run = filbert.newRun("query");
    return sums(run, marks).reduce(Long::sum).eventually(run::close).await();
  }

  /** Leaves a file for each partition that is computed. */
  private static Dataset<Long> sums(Run run, Path marks) {
    String folder = marks.toString();
    return run.range(0, 1000, 4)
        .mapToPair(n -> Pair.of(n % 100, n))
        .reduceByKey(Long::sum, 6)
        .values()
        .mapPartitions(
            sums -> {
              Files.createFile(Path.of(folder, TaskContext.get().attemptId()));
              return sums;
            })
        .shared("sums");
  }
}
