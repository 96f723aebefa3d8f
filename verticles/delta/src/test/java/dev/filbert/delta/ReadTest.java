package dev.filbert.delta;

import static dev.filbert.delta.ForeignLog.field;
import static dev.filbert.delta.ForeignLog.object;
import static dev.filbert.delta.ForeignLog.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Accumulator;
import dev.filbert.Dataset;
import dev.filbert.formats.BadRow;
import dev.filbert.formats.Parquet;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadTest extends Tables {
  private static final JsonObject SALES =
      struct(field("id", "long"), field("day", "integer"), field("shop", "string"));

  @Test
  void everyVersionReadsAsItsCommitLeftIt() {
    write(sales(0, 30, 1, 2, 3), byDay());
    Dataset<Sale> early = run.read(Delta.source(table, Sale.class));
    write(sales(30, 40, 3, 4), byDay().append());
    assertThat(early.count().await()).isEqualTo(40);
    write(sales(40, 42, 1), byDay().overwrite());

    assertThat(early.count().await()).as("fixed by its first action").isEqualTo(40);
    assertThat(read(Sale.class)).isEqualTo(sales(40, 42, 1));
    assertThat(read(Delta.source(table, Sale.class).version(0)))
        .containsExactlyInAnyOrderElementsOf(sales(0, 30, 1, 2, 3));
    assertThatThrownBy(() -> read(Delta.source(table, Sale.class).version(3)))
        .hasMessageContainingAll(table, "version 3");
    assertThatThrownBy(() -> read(Delta.source(folder.toString(), Sale.class)))
        .hasMessageContaining("There is no Delta table at");
  }

  @Test
  void aFilterOnPartitionsOpensNoOtherFile() throws Exception {
    write(sales(0, 30, 1, 2, 3), byDay());
    for (Path file : dataFiles()) {
      if (!file.getParent().endsWith("day=2")) {
        Files.delete(file);
      }
    }
    Dataset<Sale> all = run.read(Delta.source(table, Sale.class));
    Dataset<Long> ids = all.filter(sale -> sale.day() == 2).map(Sale::id);

    assertThat(ids.collect().await()).hasSize(10).allMatch(id -> id % 3 == 1);
    assertThat(skipped("files")).isEqualTo(4);
    assertThat(ids.explain().await()).contains("reads 2 of 3 columns [id, day]", "day = 2");
    assertThatThrownBy(() -> all.count().await()).hasMessageContainingAll("day=", "vacuum");
  }

  @Test
  void partitionValuesComeFromTheLogAlone() throws Exception {
    table = folder.resolve("shop=outer/t").toString();
    new ForeignLog(table)
        .plainProtocol()
        .metadata(SALES, List.of("day"))
        .add("day=9/50% a.parquet", "select 1::bigint id, 8 as day", "day", "1")
        .add("xy/b.parquet", "select 2::bigint ID, 'b' shop", "day", "")
        .commit(0);
    record Loose(long id, Integer day, String shop) {}

    assertThat(read(Loose.class)).containsExactly(new Loose(1, 1, null), new Loose(2, null, "b"));
  }

  record Place(String town, String street) {}

  @Test
  void columnsBindToTheTableAndOlderFilesLackTheNewOnes() throws Exception {
    new ForeignLog(table)
        .plainProtocol()
        .metadata(
            struct(
                field("id", "long"),
                field("place", struct(field("town", "string"), field("street", "string"))),
                field("added_later", "string")),
            List.of())
        .add("a.parquet", "select 1::bigint id, {'town': 'Ely'} place, 'stray' note")
        .commit(0);
    record Whole(long id, Place place, String addedLater, Optional<String> note) {}
    record Later(String addedLater) {}
    record Misspelt(long id, String plaec) {}

    assertThat(read(Whole.class))
        .containsExactly(new Whole(1, new Place("Ely", null), null, Optional.empty()));
    assertThat(read(Later.class)).containsExactly(new Later(null));
    assertThatThrownBy(() -> read(Misspelt.class))
        .hasMessageContainingAll(table, "there is no column 'plaec'");
  }

  @Test
  void columnsThatAreMappedByNameReadUnderTheirNewNames() throws Exception {
    String stored = "delta.columnMapping.physicalName";
    var place =
        struct(field("town", "string", stored, "street"), field("street", "string", stored, "c5"));
    var places = object("type", "array", "elementType", place, "containsNull", true);
    new ForeignLog(table)
        .protocol(List.of("columnMapping"), List.of())
        .metadata(
            struct(
                field("id", "long", stored, "c1"),
                field("day", "integer", stored, "c2"),
                field("places", places, stored, "id")),
            List.of("day"),
            "delta.columnMapping.mode",
            "name")
        .add("a.parquet", "select 7::bigint c1, [{'street': 'Ely', 'c5': 'Fore'}] id", "c2", "3")
        .commit(0);
    record Visit(long id, int day, List<Place> places) {}

    assertThat(read(Visit.class))
        .containsExactly(new Visit(7, 3, List.of(new Place("Ely", "Fore"))));
  }

  record Wide(long id, int day, String few, String many, Optional<Long> maybe, List<Long> list) {
    static Wide of(long id) {
      var maybe = Optional.of(id).filter(it -> it % 3 != 0);
      return new Wide(id, 1, "k" + id % 5, id % 4 == 0 ? null : "v" + id, maybe, List.of(id, -id));
    }
  }

  record Checked(long id, String many) {
    Checked {
      Objects.checkIndex(id, Long.MAX_VALUE);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deletedRowsAreGoneHoweverTheFileIsCutOrSkipped(boolean inline) throws Exception {
    var log = new ForeignLog(table).protocol(List.of("deletionVectors"), List.of());
    var longs = object("type", "array", "elementType", "long", "containsNull", true);
    JsonObject file =
        log.file(
            "a.parquet",
            "select i id, 'k' || i % 5 few, if(i % 4 = 0, null, 'v' || i) many,"
                + " if(i % 3 = 0, null, i) maybe, [i, -i] list from range(12000) t(i)",
            "day",
            "1");
    var schema =
        struct(
            field("id", "long"),
            field("day", "integer"),
            field("few", "string"),
            field("many", "string"),
            field("maybe", "long"),
            field("list", longs));
    log.metadata(schema, List.of("day")).action("add", file).commit(0);
    // Scattered rows, the last, and a stretch over whole batches and a whole row group.
    var random = new Random(inline ? 1 : 2);
    Set<Integer> gone = new HashSet<>(Set.of(0, 11_999));
    IntStream.range(0, 12_000)
        .filter(i -> (i > 2000 && i < 5300) || random.nextInt(4) == 0)
        .forEach(gone::add);
    int[] rows = gone.stream().mapToInt(i -> i).toArray();
    log.remove(file).action("add", log.deleting(file, inline, rows)).commit(1);
    List<Wide> left =
        IntStream.range(0, 12_000).filter(i -> !gone.contains(i)).mapToObj(Wide::of).toList();

    for (int partitions : new int[] {1, 5}) {
      Dataset<Wide> wide = run.read(Delta.source(table, Wide.class), partitions);
      assertThat(wide.collect().await()).isEqualTo(left);
      assertThat(wide.count().await()).isEqualTo(left.size());
      assertThat(wide.filter(it -> it.id() >= 9000 && it.few().equals("k1")).collect().await())
          .isEqualTo(left.stream().filter(it -> it.id() >= 9000 && it.id() % 5 == 1).toList());
    }
    assertThat(skipped("rowGroups")).isEqualTo(8);
    assertThat(read(Checked.class))
        .isEqualTo(left.stream().map(it -> new Checked(it.id(), it.many())).toList());
    assertThat(read(Delta.source(table, Wide.class).version(0))).hasSize(12_000);
  }

  @Test
  void aDeletedRowIsNeverBadAndADamagedVectorFailsTheJob() throws Exception {
    var log = new ForeignLog(table).protocol(List.of("deletionVectors"), List.of());
    JsonObject file = log.file("a.parquet", "select unnest([null, 1, null, 3]) id");
    log.metadata(SALES, List.of()).action("add", log.deleting(file, false, 0)).commit(0);
    record Id(long id) {}
    Accumulator<BadRow, List<BadRow>> bad = run.collectionAccumulator("bad");

    assertThat(read(Delta.source(table, Id.class).collectBadRows(bad)))
        .containsExactly(new Id(1), new Id(3));
    assertThat(bad.value()).extracting(BadRow::line).containsExactly(3L);

    Path vector =
        dataFiles().stream().filter(it -> it.toString().endsWith(".bin")).findAny().orElseThrow();
    byte[] bytes = Files.readAllBytes(vector);
    bytes[bytes.length - 5]++;
    Files.write(vector, bytes);
    assertThatThrownBy(() -> read(Id.class)).hasMessageContainingAll(vector.toString(), "checksum");
    Files.delete(vector);
    assertThatThrownBy(() -> read(Id.class)).hasMessageContaining(vector + " is not there");
  }

  @Test
  void anotherEnginesCheckpointInPartsStandsForTheLogBeforeIt() throws Exception {
    var log = new ForeignLog(table);
    JsonObject old = log.file("a.parquet", "select 1::bigint id, 'a' shop", "day", "1");
    JsonObject kept = log.file("b.parquet", "select 2::bigint id, 'b' shop", "day", "2");
    String add =
        "select {'path': '%s', 'partitionValues': map {'day': '%s'}, 'size': %s::bigint,"
            + " 'modificationTime': 1::bigint, 'dataChange': false, 'unknown': 1} as add";
    String metadata =
        "select {'id': 'x', 'format': {'provider': 'parquet'}, 'schemaString': '%s',"
            + " 'partitionColumns': ['day'], 'configuration': map {'a': 'b'}} metaData";
    String protocol = "select {'minReaderVersion': 1, 'minWriterVersion': 2} protocol";
    List<String> parts =
        List.of(
            add.formatted("a.parquet", 1, old.getLong("size")) + " union all by name " + protocol,
            add.formatted("b.parquet", 2, kept.getLong("size"))
                + " union all by name "
                + metadata.formatted(SALES));
    for (int part = 1; part <= 2; part++) {
      Path file = log(5, "checkpoint.000000000" + part + ".0000000002.parquet");
      duck("copy (%s) to '%s' (format parquet)".formatted(parts.get(part - 1), file));
    }
    log.action("add", kept).commit(5).remove(old).commit(6);

    assertThat(read(Delta.source(table, Sale.class).version(5)))
        .containsExactly(new Sale(1, 1, "a"), new Sale(2, 2, "b"));
    write(List.of(new Sale(3, 3, "c")), byDay().append());
    assertThat(read(Sale.class)).containsExactly(new Sale(2, 2, "b"), new Sale(3, 3, "c"));
  }

  @Test
  void aLogMayNameFilesElsewhereButNotOnAnotherFileSystem() throws Exception {
    var log = new ForeignLog(table).plainProtocol().metadata(SALES, List.of());
    JsonObject file = log.file("../c d.parquet", "select 1::bigint id, 1 as day, 'a' shop");
    log.action("add", file.copy().put("path", folder.resolve("c d.parquet").toUri().toString()))
        .commit(0);
    assertThat(read(Sale.class)).containsExactly(new Sale(1, 1, "a"));

    log.action("add", file.put("path", "other://store/a.parquet")).commit(1);
    assertThatThrownBy(() -> read(Sale.class)).hasMessageContaining("on another file system");
  }

  @Test
  void plainFilesAreNotWrittenOverATableOrIntoIt() throws Exception {
    write(sales(0, 4, 1, 2), byDay());
    for (String path : List.of(table, table + "/day=1/", table + "/day=3", table + "/_delta_log")) {
      var sink = Parquet.sink(path, Sale.class).overwrite();
      for (var shape : List.of(sink, sink.singleFile())) {
        assertThatThrownBy(() -> write(sales(0, 1, 1), shape), path)
            .hasMessageContainingAll(table + " is a Delta table", "Delta.sink");
      }
    }
    write(sales(0, 1, 1), Parquet.sink(table + "/../beside", Sale.class));
    assertThat(read(Sale.class)).containsExactlyInAnyOrderElementsOf(sales(0, 4, 1, 2));
  }

  @Test
  void parquetRefusesATablesFolderHoweverItIsReached() throws Exception {
    write(sales(0, 4, 1, 2), byDay());
    Path link = Files.createSymbolicLink(folder.resolve(".link"), Path.of(table, "day=1"));
    for (String path :
        List.of(
            table,
            table + "/day=1",
            folder.toString(),
            table + "/*",
            table + "/*/*.parquet",
            folder + "/**",
            link.toString())) {
      assertThatThrownBy(() -> read(Parquet.source(path, Sale.class)), path)
          .hasMessageContainingAll(table + " is a Delta table", "Delta.source");
    }
    assertThat(read(Parquet.source(dataFiles().get(0).toString(), Sale.class))).hasSize(1);
    write(sales(0, 4, 1), Parquet.sink(table + "2", Sale.class));
    assertThat(read(Parquet.source(table + "2", Sale.class))).hasSize(4);
  }
}
