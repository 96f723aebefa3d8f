package dev.filbert.examples.formats;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Accumulator;
import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.JobFailedException;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import dev.filbert.examples.formats.Penguins.Penguin;
import dev.filbert.formats.BadRow;
import dev.filbert.formats.Csv;
import dev.filbert.formats.JsonLines;
import dev.filbert.formats.Parquet;
import dev.filbert.io.TextFiles;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sources and sinks in real jobs, whose tasks may fail and be retried. */
class FilesInJobsTest {
  record Order(long id, BigDecimal amount) {}

  private static Filbert filbert;
  @TempDir Path folder;
  private Run run;

  @BeforeAll
  static void start() {
    filbert =
        Filbert.start(
                new FilbertOptions().setMaster("local[2,3]").set("scheduler.retry-delay", "1ms"))
            .await();
  }

  @AfterAll
  static void stop() {
    filbert.close().await();
  }

  @BeforeEach
  void open() {
    run = filbert.newRun("files");
  }

  @AfterEach
  void close() {
    run.close().await();
  }

  private String file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  /** Fails each task's first attempt once it has passed on all of its elements. */
  private static <T> Dataset<T> failingOnce(Dataset<T> dataset) {
    return dataset.mapPartitions(
        elements ->
            new Iterator<T>() {
              @Override
              public boolean hasNext() {
                if (!elements.hasNext() && TaskContext.get().attemptNumber() == 0) {
                  throw new IllegalStateException("first attempt");
                }
                return elements.hasNext();
              }

              @Override
              public T next() {
                return elements.next();
              }
            });
  }

  @Test
  void aFileReplacedBetweenAnAttemptAndItsRetryFailsTheJob() throws IOException {
    Path input = Path.of(file("input.txt", "old\n"));
    Path replacement = Path.of(file("replacement", "newer\n"));
    Dataset<String> lines =
        run.textFile(input.toString(), 1)
            .map(
                line -> {
                  if (TaskContext.get().attemptNumber() == 0) {
                    Files.move(replacement, input, REPLACE_EXISTING);
                    throw new IllegalStateException("first attempt");
                  }
                  return line;
                });
    assertThatThrownBy(() -> lines.collect().await())
        .isInstanceOf(JobFailedException.class)
        .hasMessageContaining(input + " has changed");
  }

  @Test
  void retriedTasksWriteEachLineOnceAndAFailedJobWritesNothing() {
    String out = folder + "/out";
    Dataset<Long> broken = run.range(0, 10, 3).map(n -> 1 / (n - 9));
    assertThatThrownBy(() -> broken.saveAsTextFile(out).await())
        .isInstanceOf(JobFailedException.class);
    assertThat(folder).isEmptyDirectory();

    failingOnce(run.range(0, 1000, 5)).saveAsTextFile(out).await();
    assertThat(run.textFile(out).map(Long::valueOf).collect().await())
        .isEqualTo(LongStream.range(0, 1000).boxed().toList());
  }

  @Test
  void aJobMayReplaceAFolderButNotOneThatItReads() {
    String out = folder + "/out";
    run.range(0, 5, 5).saveAsTextFile(out).await();
    Dataset<String> shuffled = run.textFile(out).distinct();
    assertThatThrownBy(() -> shuffled.write(TextFiles.<String>sink(out).overwrite()).await())
        .hasMessageContaining("the job reads");
    assertThat(run.textFile(out).count().await()).isEqualTo(5);

    run.range(7, 9, 2).write(TextFiles.<Long>sink(out).overwrite()).await();
    assertThat(run.textFile(out).collect().await()).containsExactly("7", "8");
  }

  @Test
  void theSnippetsConvertAndCleanAFile() throws IOException {
    String good = "Species,Body Mass (g),Date Egg\nAdelie,3750,2007-11-11\nGentoo,NA,2007-11-12\n";
    Penguins.convert(run, file("good.csv", good), folder + "/parquet").await();
    assertThat(run.read(Parquet.source(folder + "/parquet", Penguin.class)).collect().await())
        .containsExactly(new Penguin("Adelie", 3750, LocalDate.of(2007, 11, 11)));

    List<BadRow> bad =
        Penguins.clean(
            run, file("bad.csv", good + "Gentoo,heavy,\nGentoo,1,03/04/2008\n"), folder + "/json");
    assertThat(bad)
        .singleElement()
        .extracting(BadRow::line, BadRow::column)
        .containsExactly(4L, "Body Mass (g)");
    assertThat(run.read(JsonLines.source(folder + "/json", Penguin.class)).collect().await())
        .hasSize(3)
        .endsWith(new Penguin("Gentoo", 1, LocalDate.of(2008, 4, 3)));
  }

  @Test
  void aBadRowIsCollectedOnceHoweverOftenItsTaskRuns() throws IOException {
    Accumulator<BadRow, List<BadRow>> bad = run.collectionAccumulator("bad rows");
    var source = Csv.source(file("orders.csv", "id,amount\n1,2\nx,3\n4,5\n"), Order.class);
    assertThat(failingOnce(run.read(source.collectBadRows(bad), 3)).count().await()).isEqualTo(2);
    assertThat(bad.value()).extracting(BadRow::line).containsExactly(3L);
    assertThatThrownBy(() -> run.read(source).count().await())
        .hasMessageStartingWith(folder.resolve("orders.csv") + ", line 3, column 'id'")
        .hasMessageContaining("\nThe task for partition");
  }

  @Test
  void aBadFileLeadsItsMessageHoweverItIsSplit() throws IOException {
    for (String text : List.of("id,amount\n1,\"2\n", "id,cost\n1,2\n")) {
      String path = file("orders.csv", text);
      for (int partitions : new int[] {1, 3}) {
        assertThatThrownBy(
                () -> run.read(Csv.source(path, Order.class), partitions).count().await())
            .hasMessageStartingWith(path)
            .hasMessageContaining(" at FilesInJobsTest.java:");
      }
    }
  }
}
