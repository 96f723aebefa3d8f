package dev.filbert.formats.parquet;

import static dev.filbert.formats.Formats.read;
import static dev.filbert.formats.Formats.write;
import static org.apache.parquet.format.CompressionCodec.LZ4;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.formats.BadRow;
import dev.filbert.formats.Column;
import dev.filbert.formats.Formats;
import dev.filbert.formats.Parquet;
import dev.filbert.io.FileSink;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jpountz.lz4.LZ4Factory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parquet against an independent implementation, DuckDB. */
class ParquetTest {
  record Point(int x, String label) {}

  record Row(
      long id,
      String name,
      double real,
      Boolean even,
      BigDecimal money,
      LocalDate day,
      LocalTime time,
      LocalDateTime at,
      UUID uuid,
      List<Long> list,
      Point point,
      Map<String, Integer> counts) {}

  record Whole(int n) {}

  private static final String ROWS =
      """
      select i as id, 'name é' || i % 700 as name, i / 4 as real, nullif(i % 2 = 0, false) as even,
        (-i * 0.25)::decimal(38, 18) as money, date '2025-01-01' + (i % 9)::int as day, time '10:15:00' as time,
        timestamp '1969-12-31 23:59:59.5' + to_seconds(i) as "at", uuid 'f0000000-0000-0000-0000-000000000001' as uuid,
        [i, null] as list, {x: i::int, label: 'p'} as point, map {'k': 1} as counts
      from range(6000) t(i)
      """;

  private static Connection duck;
  @TempDir Path folder;

  @BeforeAll
  static void connect() throws SQLException {
    duck = DriverManager.getConnection("jdbc:duckdb:;autoinstall_known_extensions=false");
  }

  @AfterAll
  static void disconnect() throws SQLException {
    duck.close();
  }

  private static List<Row> rows() {
    return LongStream.range(0, 6000)
        .mapToObj(
            i ->
                new Row(
                    i,
                    "name é" + i % 700,
                    i / 4.0,
                    i % 2 == 0 ? true : null,
                    BigDecimal.valueOf(-25 * i, 2).setScale(18),
                    LocalDate.of(2025, 1, 1).plusDays(i % 9),
                    LocalTime.of(10, 15),
                    LocalDateTime.parse("1969-12-31T23:59:59.5").plusSeconds(i),
                    UUID.fromString("f0000000-0000-0000-0000-000000000001"),
                    Arrays.asList(i, null),
                    new Point((int) i, "p"),
                    Map.of("k", 1)))
        .toList();
  }

  private String export(String query, String options) throws SQLException {
    String path = folder.resolve(UUID.randomUUID() + ".parquet").toString();
    try (Statement statement = duck.createStatement()) {
      statement.execute("copy (%s) to '%s' (format parquet %s)".formatted(query, path, options));
    }
    return path;
  }

  private static long count(String query) throws SQLException {
    try (Statement statement = duck.createStatement();
        ResultSet result = statement.executeQuery("select count(*) from (" + query + ")")) {
      result.next();
      return result.getLong(1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "uncompressed, v1",
    "snappy, v2",
    "gzip, v1",
    "zstd, v2",
    "lz4_raw, v1",
    "brotli, v2"
  })
  void readsWhatDuckDbWrites(String codec, String version) throws Exception {
    String path =
        export(
            ROWS, ", row_group_size 2048, compression " + codec + ", parquet_version " + version);
    assertThat(read(Parquet.source(path, Row.class), 5)).isEqualTo(rows());
  }

  @Test
  void aLocalTimeBecomesAnInstantOnlyInAGivenZone(@TempDir Path parent) throws Exception {
    record Local(LocalDateTime at) {}
    record Placed(Instant at) {}
    String out = parent.resolve("out").toString();
    Formats.write(
        Parquet.sink(out, Local.class), List.of(new Local(LocalDateTime.of(2025, 1, 1, 12, 0))));
    var source = Parquet.source(out, Placed.class);
    assertThatThrownBy(() -> Formats.read(source)).hasMessageContaining("zone(ZoneId)");
    assertThat(Formats.read(source.zone(ZoneOffset.ofHours(2))))
        .containsExactly(new Placed(Instant.parse("2025-01-01T10:00:00Z")));
  }

  @Test
  void duckDbReadsWhatIsWritten() throws Exception {
    write(
        FileSink.binary(folder + "/out", ".parquet", new ParquetFormat<>(Row.class, 100_000)),
        rows());
    String written = "select * from '" + folder + "/out/*.parquet'";
    assertThat(count(written)).isEqualTo(6000);
    assertThat(count(written + " intersect " + ROWS)).isEqualTo(6000);
    // A filter makes DuckDB trust each row group's bounds.
    assertThat(count(written + " where id >= 5990")).isEqualTo(10);
    assertThat(count(written + " where name = 'name é699'")).isEqualTo(8);
  }

  /** Each column takes another way: a dictionary kept, outgrown, never begun, or after nulls. */
  @Test
  void duckDbAgreesOnManyPagesAndTrustsTheirBounds() throws Exception {
    record Mixed(
        int id,
        String kept,
        String outgrown,
        Long late,
        Double real,
        boolean odd,
        @Column(scale = 2) BigDecimal cents,
        List<List<Integer>> lists) {}
    List<Mixed> rows =
        IntStream.range(0, 70_000)
            .mapToObj(
                i ->
                    new Mixed(
                        i,
                        "k" + i / 100 % 300,
                        "x".repeat(300) + (i < 25_000 ? i % 9 : i),
                        i < 45_000 ? null : (Long) (i % 5L),
                        i == 60_000 ? Double.NaN : -i / 2.0,
                        i % 2 == 1,
                        BigDecimal.valueOf(i - 35_000, 2),
                        i % 3 == 0 ? List.of() : Arrays.asList(List.of(i, 1), null, List.of())))
            .toList();
    write(Parquet.sink(folder + "/out", Mixed.class), rows);
    String written = "select * from '" + folder + "/out/*.parquet'";
    String expected =
        """
        select i, 'k' || i // 100 % 300, repeat('x', 300) || if(i < 25000, i % 9, i),
          if(i < 45000, null, i % 5), if(i = 60000, 'nan'::double, -i / 2), i % 2 = 1,
          (i - 35000) * 0.01, if(i % 3 = 0, [], [[i, 1], null, []])
        from range(70000) t(i)
        """;
    assertThat(count(written + " intersect " + expected)).isEqualTo(70_000);
    assertThat(count(written + " where real > 5")).isEqualTo(1);
    assertThat(count(written + " where cents < -349.9")).isEqualTo(10);
    assertThat(count(written + " where outgrown = repeat('x', 300) || 69999")).isEqualTo(1);
    assertThat(read(Parquet.source(folder + "/out", Mixed.class))).isEqualTo(rows);
  }

  @Test
  void onlyTheRecordsColumnsAreRead() throws Exception {
    String path = export("select i::int as n, md5(i::text) as other from range(20000) t(i)", "");
    try (var records = Parquet.source(path, Whole.class).split(1).get(0).open()) {
      assertThat(records).toIterable().hasSize(20_000);
      assertThat(records.bytesRead()).isBetween(1L, Files.size(Path.of(path)) / 4);
    }
  }

  @Test
  void aNumberKeepsItsTrueValueOrNamesItsColumn() throws Exception {
    record Wide(long n) {}
    record Widest(BigInteger n) {}
    String unsigned = export("select 3000000000::uinteger as n", "");
    assertThatThrownBy(() -> read(Parquet.source(unsigned, Whole.class)))
        .hasMessageContainingAll("row 1, column 'n'", "3000000000");
    assertThat(read(Parquet.source(unsigned, Wide.class)))
        .containsExactly(new Wide(3_000_000_000L));
    assertThat(
            read(Parquet.source(
                    export("select 18446744073709551615::ubigint as n", ""), Widest.class))
                .get(0)
                .n())
        .hasToString("18446744073709551615");

    var decimals =
        Parquet.source(export("select unnest([1.00, 1.50, null, 3.00]) as n", ""), Whole.class);
    assertThatThrownBy(() -> read(decimals)).hasMessageContainingAll("row 2, column 'n'", "1.50");
    List<Object> good = new ArrayList<>();
    assertThat(Formats.badRows(decimals, 2, good)).extracting(BadRow::line).containsExactly(2L, 3L);
    assertThat(good).containsExactly(new Whole(1), new Whole(3));
  }

  @Test
  void aFileThatDoesNotFitSaysWhy() {
    assertThatThrownBy(() -> read(Parquet.source(export("select 1 as m", ""), Whole.class)))
        .hasMessageContaining("no column 'n'");
    assertThatThrownBy(() -> read(Parquet.source(export("select [1] as n", ""), Whole.class)))
        .hasMessageContaining("column 'n': it holds lists");
  }

  @Test
  void theOldLz4CodecIsReadWithAndWithoutHadoopsLengths() throws Exception {
    byte[] half = "some text, some text, some text".getBytes(StandardCharsets.UTF_8);
    byte[] block = LZ4Factory.safeInstance().fastCompressor().compress(half);
    ByteBuffer framed = ByteBuffer.allocate(2 * (8 + block.length));
    for (int i = 0; i < 2; i++) {
      framed.putInt(half.length).putInt(block.length).put(block);
    }
    assertThat(expand(block, half.length)).isEqualTo(half);
    assertThat(expand(framed.array(), 2 * half.length))
        .asString(StandardCharsets.UTF_8)
        .isEqualTo("some text, some text, some text".repeat(2));
  }

  private static byte[] expand(byte[] stored, int size) throws Exception {
    byte[] page = new byte[size];
    ParquetCodecs.decompress(LZ4, new ParquetPages.Span(stored, 0, stored.length), page, size);
    return page;
  }

  @Test
  void aDamagedOrCutFileIsNamed() throws Exception {
    write(
        Parquet.sink(folder + "/out", Whole.class),
        IntStream.range(0, 1000).mapToObj(Whole::new).toList());
    byte[] bytes = Files.readAllBytes(folder.resolve("out/part-00000.parquet"));
    Path bad = Files.write(folder.resolve("bad.parquet"), Arrays.copyOf(bytes, bytes.length / 2));
    assertThatThrownBy(() -> read(Parquet.source(bad.toString(), Whole.class)))
        .hasMessageContainingAll("bad.parquet", "cut short");
    bytes[500] ^= 1;
    Files.write(bad, bytes);
    assertThatThrownBy(() -> read(Parquet.source(bad.toString(), Whole.class)))
        .hasMessageContainingAll("bad.parquet", "checksum");
  }

  @Test
  void nothingIsRoundedOnTheWayOut() {
    record Fine(@Column(scale = 2) BigDecimal price, Instant at) {}
    record Tree(List<Tree> children) {}
    var sink = Parquet.sink(folder + "/out", Fine.class);
    assertThatThrownBy(() -> write(sink, List.of(new Fine(new BigDecimal("0.125"), null))))
        .hasMessageContainingAll("'price'", "scale");
    assertThatThrownBy(() -> write(sink, List.of(new Fine(null, Instant.ofEpochSecond(0, 1)))))
        .hasMessageContainingAll("'at'", "scale = 9");
    assertThatThrownBy(() -> Parquet.sink("x", Tree.class)).hasMessageContaining("contains itself");
  }
}
