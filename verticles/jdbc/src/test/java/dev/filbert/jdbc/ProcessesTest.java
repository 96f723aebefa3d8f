package dev.filbert.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessesTest extends PostgresJobs {
  @TempDir Path folder;

  @Test
  void aTableLargerThanTheHeapIsCopiedWhileAnExecutorIsKilled() {
    db.execute(
        "create view wide as select id, repeat('x', 100000) as name from generate_series(1, 2000)"
            + " id",
        "create table items (id bigint, name text)");
    String mark = folder.resolve("killed").toString();
    var options =
        new FilbertOptions()
            .setMaster("local-cluster[2,1,128]")
            .set("scheduler.resubmit-delay", "1ms");
    Filbert cluster = Filbert.start(options).await();
    try {
      cluster
          .newRun("copy")
          .read(Jdbc.source(db.url(), "table wide", Item.class))
          .map(
              item -> {
                if (item.id() == 100 && new File(mark).createNewFile()) {
                  new ProcessBuilder("sh", "-c", "kill -9 " + ProcessHandle.current().pid())
                      .start()
                      .waitFor();
                }
                return new Item(item.id(), item.name().substring(99_000));
              })
          .write(Jdbc.sink(db.url(), "items", Item.class))
          .await();
    } finally {
      cluster.close().await();
    }
    assertThat(Path.of(mark)).exists();
    assertThat(db.rows("select count(*), count(distinct id) from items"))
        .containsExactly("2000|2000");
  }

  /**
   * The child has the driver only in its run's jar. It copies once, and hangs in a second write.
   */
  @Test
  void aShippedDriverServesAndAKilledSubmittersTableIsSweptLater() throws Exception {
    createItems(3);
    List<String> path = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
    String driver = path.stream().filter(jar -> jar.contains("postgresql-")).findFirst().get();
    Stream<String> rest = path.stream().filter(jar -> !jar.equals(driver));
    Path output = folder.resolve("output");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                String.join(File.pathSeparator, rest.toList()),
                Submitter.class.getName(),
                db.url(),
                driver)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      awaitRows("select count(*) from items", "6");
      awaitRows("select count(*)" + OTHERS + " and query like 'copy%'", "1");
    } catch (RuntimeException e) {
      throw new AssertionError(Files.readString(output), e);
    } finally {
      child.destroyForcibly().waitFor();
    }
    awaitRows("select count(*)" + OTHERS, "0");
    assertThat(stagingTables()).hasSize(1);

    write("items", new Item(99L, "later")).await();

    assertThat(stagingTables()).isEmpty();
    assertThat(db.rows("table items")).hasSize(7);
  }

  static final class Submitter {
    public static void main(String[] args) {
      Run run = Filbert.start("local[2]").await().newRun(new RunOptions().addJar(args[1]));
      var sink = Jdbc.sink(args[0], "items", Item.class);
      run.read(Jdbc.source(args[0], "table items", Item.class).splitBy("id"))
          .map(item -> new Item(item.id() + 10, item.name()))
          .write(sink)
          .await();
      run.range(20, 22, 1)
          .map(
              id -> {
                if (id == 21) {
                  new CountDownLatch(1).await();
                }
                return new Item(id, "lost");
              })
          .write(sink)
          .await();
    }
  }
}
