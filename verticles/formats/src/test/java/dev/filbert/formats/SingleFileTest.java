package dev.filbert.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.TaskContext;
import dev.filbert.io.FileSink;
import dev.filbert.io.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SingleFileTest extends SinkFixture {
  record Item(long id, String name) {}

  private static final CyclicBarrier BOTH_TASKS = new CyclicBarrier(2);

  /** The first partition and one in the middle are empty. */
  private static Dataset<Item> items() {
    return run.range(0, 6000, 6)
        .filter(id -> id / 1000 % 3 != 0)
        .map(id -> new Item(id, "n" + id % 7));
  }

  @ParameterizedTest
  @CsvSource({
    "CSV, x.csv, true",
    "CSV, x.csv.gz, true",
    "CSV, x.csv.zst, true",
    "CSV, x.csv.bz2, false",
    "CSV, x.csv.xz, false",
    "CSV, x.csv.lz4, false",
    "CSV, x.csv.zip, false",
    "JSON, x.jsonl, true",
    "JSON, x.jsonl.gz, true",
    "PARQUET, x.parquet, true"
  })
  void thePathIsOneFileInTheOrderOfTheDataset(Format format, String name, boolean inDuckDb)
      throws Exception {
    String out = path("new/" + name);
    items().write(format.sink(out, Item.class).singleFile()).await();

    List<Item> expected = items().collect().await();
    assertThat(files(folder.toString())).containsExactly("new/" + name);
    assertThat(run.read(format.source(out, Item.class)).collect().await()).isEqualTo(expected);
    if (inDuckDb) {
      assertThat(duck("from '" + out + "'"))
          .isEqualTo(expected.stream().map(item -> item.id + "|" + item.name).toList());
    }
  }

  @ParameterizedTest
  @EnumSource
  void noRowsAndNoPartitionsGiveAFileWithoutRows(Format format) throws Exception {
    Files.createDirectory(folder.resolve("empty"));
    var sink = format.sink(path("out"), Item.class).singleFile().overwrite();
    for (var none :
        List.of(
            items().filter(item -> false), run.read(format.source(path("empty"), Item.class)))) {
      none.write(sink).await();
      assertThat(run.read(format.source(path("out"), Item.class)).count().await()).isZero();
      if (format == Format.CSV) {
        assertThat(folder.resolve("out")).hasContent("id,name");
      }
    }
  }

  @Test
  void tasksRunSideBySideAndNothingShowsBeforeTheCommit() {
    String out = path("out.txt");
    run.range(0, 2, 2)
        .map(
            id -> {
              BOTH_TASKS.await(1, TimeUnit.MINUTES);
              return id + " " + Files.exists(Path.of(out));
            })
        .write(TextFiles.sink(out).singleFile())
        .await();
    assertThat(Path.of(out)).hasContent("0 false\n1 false");
  }

  @Test
  void aRetriedTaskCountsOnce() {
    run.range(0, 4, 2)
        .map(id -> id / (id == 1 ? TaskContext.get().attemptNumber() : 1))
        .write(TextFiles.sink(path("out")).singleFile())
        .await();
    assertThat(folder.resolve("out")).hasContent("0\n1\n2\n3");
  }

  @Test
  void onlyAJobThatSucceedsReplacesWhatIsThereAndOnlyIfAsked() throws Exception {
    Path out = Files.writeString(folder.resolve("x.csv"), "id,name\n1,old\n");
    FileSink<Item> sink = Csv.sink(out.toString(), Item.class).singleFile();
    assertThatThrownBy(() -> items().write(sink).await()).hasMessageContaining("already exists");
    var own = run.read(Csv.source(out.toString(), Item.class));
    assertThatThrownBy(() -> own.write(sink.overwrite()).await()).hasMessageContaining("job reads");
    var failing = items().map(item -> new Item(1 / (item.id - 5999), ""));
    assertThatThrownBy(() -> failing.write(sink.overwrite()).await()).hasMessageContaining("zero");
    assertThat(out).hasContent("id,name\n1,old");

    var one = run.parallelize(List.of(new Item(2, "new")), 2);
    one.write(sink.overwrite()).await();
    assertThat(out).hasContent("id,name\n2,new");
    one.write(Csv.sink(out.toString(), Item.class).overwrite()).await();
    assertThat(out).isDirectory();
    one.write(sink.overwrite()).await();
    assertThat(out).hasContent("id,name\n2,new");
    assertThat(files(folder.toString())).containsExactly("x.csv");
  }

  @Test
  void aFormatThatMayHaveAHeaderIsNotJoinedUnasked() {
    assertThatThrownBy(() -> FileSink.text("out", "", (records, out) -> {}).singleFile())
        .hasMessageContaining("Joinable");
  }
}
