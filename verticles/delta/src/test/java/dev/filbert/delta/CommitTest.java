package dev.filbert.delta;

import static dev.filbert.delta.ForeignLog.field;
import static dev.filbert.delta.ForeignLog.struct;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.Sink;
import dev.filbert.WriteId;
import dev.filbert.delta.table.Mode;
import io.vertx.core.Future;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CommitTest extends Tables {
  private final List<Process> children = new ArrayList<>();

  @AfterEach
  void killChildren() throws InterruptedException {
    for (Process child : children) {
      child.destroyForcibly().waitFor();
    }
  }

  /** A sink that finds its version taken by what the rival does at the last moment. */
  private Sink<Sale> overtaken(Mode mode, Callable<?> rival) throws IOException {
    var isFirst = new AtomicBoolean(true);
    return Interference.sink(
        table,
        mode,
        commit -> {
          if (isFirst.getAndSet(false)) {
            rival.call();
          }
          return commit.call();
        });
  }

  private Callable<?> writing(List<Sale> rows, Sink<Sale> sink) {
    return () -> run.parallelize(rows, 2).write(sink).await();
  }

  @Test
  void anAppendThatIsOvertakenIsKeptEvenIfBothCreateTheTable() throws Exception {
    write(sales(0, 4, 1), overtaken(Mode.APPEND, writing(sales(4, 8, 1), byDay().append())));
    write(sales(8, 12, 1), overtaken(Mode.APPEND, writing(sales(12, 16, 1), byDay().append())));

    assertThat(read(Sale.class)).containsExactlyInAnyOrderElementsOf(sales(0, 16, 1));
  }

  @Test
  void ofTwoThatOnlyCreateOneFailsAndRemovesOnlyItsOwnFiles() throws Exception {
    assertRefused(new Sale(9, 1, "a"), overtaken(Mode.CREATE, writing(sales(0, 4, 1), byDay())))
        .hasMessageContaining("exists already");

    assertThat(read(Sale.class)).isEqualTo(sales(0, 4, 1));
    assertThat(dataFiles()).hasSize(2);
  }

  @Test
  void aReplacedDayHoldsOneJobsRows() throws Exception {
    write(sales(0, 4, 1), byDay());
    for (Sink<Sale> rival : List.of(byDay().replacePartitions(), byDay().append())) {
      write(sales(4, 8, 2), overtaken(Mode.REPLACE_PARTITIONS, writing(sales(8, 12, 2), rival)));
      assertThat(read(Sale.class)).isEqualTo(all(sales(0, 4, 1), sales(4, 8, 2)));
    }
  }

  @Test
  void aTableThatChangesItsRulesMeanwhileIsNotWritten() throws Exception {
    var schema = struct(field("id", "long"), field("day", "integer"), field("shop", "string"));
    var log = new ForeignLog(table).plainProtocol().metadata(schema, List.of("day")).commit(0);
    var sale = new Sale(1, 1, "a");

    assertRefused(
            sale,
            overtaken(
                Mode.OVERWRITE,
                () -> log.metadata(schema, List.of("day"), "delta.appendOnly", "true").commit(1)))
        .hasMessageContaining("append-only");
    assertRefused(
            sale, overtaken(Mode.APPEND, () -> log.metadata(schema, List.of("shop")).commit(2)))
        .hasMessageContaining("another writer set its columns");
    assertThat(dataFiles()).isEmpty();
  }

  @Test
  void aCommitWhoseReplyIsLostIsFoundAndNotRepeated() throws Exception {
    var tries = new AtomicInteger();
    Interference.Step losingReply =
        commit -> {
          tries.incrementAndGet();
          throw new IOException("The reply was lost, and said " + commit.call());
        };
    write(sales(0, 4, 1), Interference.sink(table, Mode.APPEND, losingReply));

    assertThat(tries).hasValue(1);
    assertThat(read(Sale.class)).isEqualTo(sales(0, 4, 1));
  }

  @Test
  void aCommitThatMayStillLandFailsTheJobAndKeepsItsFiles() throws Exception {
    write(sales(0, 4, 1), byDay());
    List<Callable<Boolean>> onTheirWay = new ArrayList<>();
    Interference.Step failing =
        commit -> {
          onTheirWay.add(commit);
          throw new IOException("The link failed");
        };

    assertThatThrownBy(
            () -> write(sales(4, 8, 1), Interference.sink(table, Mode.OVERWRITE, failing)))
        .hasMessageContainingAll("The link failed", "may have landed");
    assertThat(read(Sale.class)).isEqualTo(sales(0, 4, 1));
    assertThat(onTheirWay).hasSize(1);
    assertThat(onTheirWay.get(0).call()).isTrue();
    assertThat(read(Sale.class)).isEqualTo(sales(4, 8, 1));
  }

  @Test
  void writersInThreadsAndProcessesLoseAndDoubleNothingEvenIfKilled() throws Exception {
    List<BufferedReader> outputs = List.of(child("append", 1), child("append", 2));
    List<Future<Void>> jobs = new ArrayList<>();
    int[] reported = new int[2];
    for (int round = 0; round < 6; round++) {
      for (int child = 0; child < 2; child++) {
        reported[child] = Integer.parseInt(outputs.get(child).readLine());
        jobs.add(run.parallelize(Child.batch(0, jobs.size()), 2).write(byDay().append()));
      }
    }
    // Unlike the process's own method, this leaves its output to be read.
    children.forEach(child -> child.toHandle().destroyForcibly());
    Future.all(jobs).await();

    List<Sale> expected = new ArrayList<>();
    IntStream.range(0, jobs.size()).forEach(number -> expected.addAll(Child.batch(0, number)));
    children.forEach(child -> child.onExit().join());
    List<Sale> stored = read(Sale.class);
    for (int child = 0; child < 2; child++) {
      int last =
          outputs.get(child).lines().mapToInt(Integer::parseInt).max().orElse(reported[child]);
      // It may have died between a commit and its report.
      last += stored.contains(Child.batch(child + 1, last + 1).get(0)) ? 1 : 0;
      for (int number = 0; number <= last; number++) {
        expected.addAll(Child.batch(child + 1, number));
      }
    }
    assertThat(stored).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aSubmitterThatIsKilledWithItsFilesWrittenPublishesNone() throws Exception {
    write(sales(0, 6, 1, 2, 3), byDay());
    assertThat(child("stall", 1).readLine()).isEqualTo("committing");
    killChildren();

    assertThat(dataFiles()).hasSize(12);
    assertThat(read(Sale.class)).containsExactlyInAnyOrderElementsOf(sales(0, 6, 1, 2, 3));
    write(Child.batch(1, 0), byDay().replacePartitions());
    assertThat(read(Sale.class)).containsExactlyInAnyOrderElementsOf(Child.batch(1, 0));
  }

  private BufferedReader child(String role, int writer) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classes = System.getProperty("java.class.path");
    Process child =
        new ProcessBuilder(
                java,
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classes,
                Child.class.getName(),
                role,
                table,
                "" + writer)
            .redirectError(folder.resolve(writer + ".log").toFile())
            .start();
    children.add(child);
    return child.inputReader(UTF_8);
  }

  /** A writer in a JVM of its own. */
  static final class Child {
    static List<Sale> batch(int writer, int number) {
      long first = writer * 1_000_000L + number * 6L + 6;
      return sales(first, first + 6, 1, 2, 3);
    }

    public static void main(String[] arguments) {
      try {
        Run run = Filbert.start("local[2]").await().newRun("child");
        int writer = Integer.parseInt(arguments[2]);
        Interference.Step stall =
            commit -> {
              System.out.println("committing");
              throw new IOException("The test has gone, with " + System.in.read());
            };
        Sink<Sale> sink =
            arguments[0].equals("stall")
                ? Interference.sink(arguments[1], Mode.REPLACE_PARTITIONS, stall)
                : Delta.sink(arguments[1], Sale.class).partitionBy("day").append();
        for (int number = 0; number < 500; number++) {
          run.parallelize(batch(writer, number), 2).write(sink).await();
          System.out.println(number);
        }
      } catch (Exception e) {
        System.out.println(e);
      }
      System.exit(0);
    }
  }

  @Test
  void aWriteIsKnownByItsTransactionIdAndCommittedOnce() throws Exception {
    DeltaSink<Sale> sink = byDay().append();
    assertThat(sink.takeOver(new WriteId("abc", 2))).isFalse();
    write(sales(0, 3, 1), inputs -> sink.open(inputs, new WriteId("abc", 2)));
    // Beyond a checkpoint of the log.
    for (int id = 3; id < 14; id++) {
      write(sales(id, id + 1, 1), sink);
    }

    assertRefused(new Sale(99, 1, ""), inputs -> sink.open(inputs, new WriteId("abc", 1)))
        .hasMessageContaining("another try");
    assertThat(sink.takeOver(new WriteId("abc", 3))).isTrue();
    assertThat(sink.takeOver(new WriteId("abd", 3))).isFalse();
    assertThat(sink.isMissing()).isFalse();
    assertThat(read(Sale.class)).containsExactlyInAnyOrderElementsOf(sales(0, 14, 1));
  }
}
