package dev.filbert.formats.parquet;

import static dev.filbert.formats.Formats.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.column.Batches;
import dev.filbert.column.Extent;
import dev.filbert.column.Guard;
import dev.filbert.column.Part;
import dev.filbert.column.Scan;
import dev.filbert.column.TableSplit;
import dev.filbert.column.Use;
import dev.filbert.formats.Column;
import dev.filbert.formats.Parquet;
import dev.filbert.formats.ParquetSource;
import dev.filbert.formats.ParquetSplits;
import dev.filbert.io.FileSink;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is not read, and what statistics are taken to prove of a component {@code a}. */
class ParquetSkippingTest {
  record Text(String a) {}

  record Whole(int a) {}

  record Wide(Long a) {}

  record Real(Double a) {}

  record Money(BigDecimal a) {}

  record Day(LocalDate a) {}

  record Moment(Instant a) {}

  record Local(LocalDateTime a) {}

  record Keyed(int a, String b) {}

  private static final Extent PRESENT = new Extent(null, null, false, true);

  @TempDir Path folder;

  static Batches open(ParquetSource<?> source, Scan scan) throws Exception {
    return ParquetSplits.of(source).get(0).open(scan);
  }

  private static int rows(ParquetSource<?> source, Scan scan) throws Exception {
    int rows = 0;
    for (TableSplit<?> split : ParquetSplits.of(source)) {
      try (Batches batches = split.open(scan)) {
        for (int count = batches.next(); count > 0; count = batches.next()) {
          rows += count;
        }
      }
    }
    return rows;
  }

  /** What the guard is told of the last row group. */
  private static Extent extent(ParquetSource<?> source) throws Exception {
    List<Extent> told = new ArrayList<>();
    rows(source, new Scan(Use.SHELL, extents -> told.add(extents.apply("a")), piece -> {}));
    return told.get(told.size() - 1);
  }

  private <T> ParquetSource<T> source(Class<T> as, Consumer<FileMetaData> edit, Object... rows)
      throws Exception {
    return Parquet.source(ParquetFooterTest.edited(folder, List.of(rows), edit), as);
  }

  private Extent edited(Consumer<FileMetaData> edit, Object... rows) throws Exception {
    return extent(source(rows[0].getClass(), edit, rows));
  }

  private Extent readAs(Class<?> as, Object... rows) throws Exception {
    return extent(source(as, footer -> {}, rows));
  }

  private Extent written(Object... rows) throws Exception {
    return edited(footer -> {}, rows);
  }

  private static Extent between(Object least, Object greatest) {
    return new Extent(least, greatest, false, true);
  }

  static Statistics stated(FileMetaData footer) {
    return footer.row_groups.get(0).columns.get(0).meta_data.statistics;
  }

  static void toLegacy(FileMetaData footer) {
    Statistics stated = stated(footer);
    stated.setMin(stated.getMin_value()).setMax(stated.getMax_value());
    stated.unsetMin_value();
    stated.unsetMax_value();
  }

  @Test
  void everyOrderedTypeHasBounds() throws Exception {
    record Truth(boolean a) {}
    record Single(float a) {}
    record Time(@Column(scale = 3) Optional<LocalTime> a) {}
    assertThat(written(new Truth(true), new Truth(false))).isEqualTo(between(false, true));
    assertThat(written(new Whole(3), new Whole(-4))).isEqualTo(between(-4, 3));
    assertThat(written(new Single(-1), new Single(-2), new Single(1))).isEqualTo(between(-2f, 1f));
    assertThat(written(new Real(-1.5), new Real(-2.5))).isEqualTo(between(-2.5, -1.5));
    assertThat(written(new Day(LocalDate.EPOCH))).isEqualTo(Extent.of(LocalDate.EPOCH));
    assertThat(written(new Time(Optional.of(LocalTime.NOON)), new Time(Optional.empty())))
        .isEqualTo(new Extent(LocalTime.NOON, LocalTime.NOON, true, true));
    var prices = IntStream.of(-1, 200, -300, 1).mapToObj(BigDecimal::valueOf).map(Money::new);
    assertThat(written(prices.toArray()))
        .isEqualTo(between(new BigDecimal(-300).setScale(18), new BigDecimal(200).setScale(18)));
  }

  @Test
  void boundsSayNothingOfNanOrTheSignOfZero() throws Exception {
    assertThat(written(new Real(7.0), new Real(Double.NaN))).isEqualTo(PRESENT);
    assertThat(written(new Real(0.0))).isEqualTo(between(-0.0, 0.0));
    assertThat(written(new Real(-0.0))).isEqualTo(between(-0.0, 0.0));
    byte[] nan = {0, 0, 0, 0, 0, 0, (byte) 0xF8, 0x7F};
    assertThat(edited(footer -> stated(footer).setMax_value(nan), new Real(7.0)))
        .isEqualTo(PRESENT);
  }

  @Test
  void onlyACountProvesThatThereIsNoNull() throws Exception {
    assertThat(edited(footer -> stated(footer).unsetNull_count(), new Wide(1L), new Wide(null)))
        .isEqualTo(new Extent(1L, 1L, true, true));
    assertThat(written(new Wide(null))).isEqualTo(Extent.of(null));
    assertThat(edited(footer -> stated(footer).clear(), new Wide(null))).isEqualTo(Extent.UNKNOWN);
    assertThat(readAs(Whole.class, new Wide(1L), new Wide(null))).isEqualTo(Extent.UNKNOWN);
  }

  @Test
  void legacyBoundsCountOnlyForSignedNumbers() throws Exception {
    assertThat(edited(ParquetSkippingTest::toLegacy, new Whole(-1), new Whole(2)))
        .isEqualTo(between(-1, 2));
    assertThat(
            edited(
                ParquetSkippingTest::toLegacy, new Text("Ada"), new Text("Émile"), new Text("Zoe")))
        .isEqualTo(PRESENT);
    assertThat(edited(ParquetSkippingTest::toLegacy, new Money(BigDecimal.ONE))).isEqualTo(PRESENT);
    Consumer<FileMetaData> unsigned =
        footer -> footer.schema.get(1).setConverted_type(ConvertedType.UINT_32).unsetLogicalType();
    assertThat(
            extent(
                source(Wide.class, unsigned.andThen(ParquetSkippingTest::toLegacy), new Whole(1))))
        .isEqualTo(PRESENT);
    assertThat(extent(source(Wide.class, unsigned, new Whole(-2), new Whole(-1))))
        .isEqualTo(between(0xFFFF_FFFEL, 0xFFFF_FFFFL));
    assertThat(extent(source(Wide.class, unsigned, new Whole(-2), new Whole(1))))
        .isEqualTo(PRESENT);
  }

  @Test
  void boundsNeedAnOrderAndASoundWriter() throws Exception {
    assertThat(edited(FileMetaData::unsetColumn_orders, new Whole(1))).isEqualTo(PRESENT);
    assertThat(edited(footer -> footer.setColumn_orders(List.<ColumnOrder>of()), new Whole(1)))
        .isEqualTo(PRESENT);
    for (String writer : new String[] {"parquet-mr version 1.7.0 (build a)", "someone", null}) {
      assertThat(edited(footer -> footer.setCreated_by(writer), new Text("a"))).isEqualTo(PRESENT);
    }
    assertThat(
            edited(
                footer -> footer.setCreated_by("parquet-cpp version 1.5.1"),
                new Money(BigDecimal.ONE)))
        .isEqualTo(PRESENT);
    assertThat(edited(footer -> stated(footer).setMin_value(new byte[3]), new Whole(1)))
        .isEqualTo(PRESENT);
  }

  @Test
  void textIsBoundedByCodePointsAndMayBeShortened() throws Exception {
    assertThat(written(new Text("😀"), new Text("～"))).isEqualTo(between("～", "😀"));
    String head = "a" + "é".repeat(126);
    assertThat(written(new Text(head + "éé" + "z".repeat(5000))))
        .isEqualTo(between(head + "é", head + "ê"));
    String last = Character.toString(Character.MAX_CODE_POINT);
    assertThat(written(new Text("\uD7FF" + last.repeat(100))).greatest()).isEqualTo("\uE000");
    byte[] cut = {"é".getBytes(StandardCharsets.UTF_8)[0]};
    assertThat(edited(footer -> stated(footer).setMax_value(cut), new Text("a"), new Text("é")))
        .isEqualTo(between("a", null));
  }

  @Test
  void boundsAreConvertedForEachFileOrDropped() throws Exception {
    record Millis(@Column(scale = 3) Instant a) {}
    record Cents(@Column(scale = 2) BigDecimal a) {}
    Instant time = Instant.parse("2025-01-01T00:00:00.123Z");
    assertThat(readAs(Moment.class, new Millis(time))).isEqualTo(Extent.of(time));
    assertThat(readAs(Millis.class, new Moment(time))).isEqualTo(Extent.of(time));
    assertThat(readAs(Real.class, new Cents(new BigDecimal("0.10")))).isEqualTo(Extent.of(0.1));
    assertThat(readAs(Wide.class, new Whole(-7))).isEqualTo(Extent.of(-7L));
    assertThat(readAs(Whole.class, new Wide(1L), new Wide(1L << 40))).isEqualTo(PRESENT);
    assertThat(readAs(Whole.class, new Cents(new BigDecimal("1.50")))).isEqualTo(PRESENT);
  }

  @Test
  void aConversionThatMayReorderGivesNoBounds() throws Exception {
    record Id(UUID a) {}
    assertThat(readAs(Text.class, new Whole(9), new Whole(10))).isEqualTo(PRESENT);
    assertThat(readAs(Wide.class, new Text("10"), new Text("9"), new Text("NA")))
        .isEqualTo(Extent.UNKNOWN);
    assertThat(written(new Id(new UUID(-1, 0)), new Id(new UUID(1, 0)))).isEqualTo(PRESENT);
    var local = source(Moment.class, footer -> {}, new Local(LocalDateTime.of(2025, 3, 30, 2, 30)));
    assertThat(extent(local.zone(ZoneOffset.ofHours(2)))).isEqualTo(PRESENT);
    assertThat(extent(source(Text.class, footer -> {}, new Text("-"), new Text("a")).missing("-")))
        .isEqualTo(new Extent("-", "a", true, true));
    assertThat(
            edited(footer -> footer.schema.get(1).setType(Type.INT96), new Moment(Instant.EPOCH)))
        .isEqualTo(PRESENT);
  }

  @Test
  void aLegacyCalendarHasBoundsOnlyInModernTimes() throws Exception {
    Consumer<FileMetaData> legacy =
        footer ->
            footer.addToKey_value_metadata(
                new KeyValue("org.apache.spark.version").setValue("2.4.8"));
    assertThat(edited(legacy, new Day(LocalDate.of(1500, 3, 10)), new Day(LocalDate.EPOCH)))
        .isEqualTo(PRESENT);
    assertThat(edited(legacy, new Moment(Instant.parse("1850-01-01T00:00:00Z"))))
        .isEqualTo(PRESENT);
    assertThat(edited(legacy, new Moment(Instant.EPOCH))).isEqualTo(Extent.of(Instant.EPOCH));
  }

  private static Guard mayEqual(int wanted) {
    return extents ->
        !(extents.apply("a").least() instanceof Integer least && least > wanted)
            && !(extents.apply("a").greatest() instanceof Integer most && most < wanted);
  }

  @Test
  void rowGroupsAreSkippedAndRowsKeepTheirNumbers() throws Exception {
    record Parsed(int a, int b) {}
    write(
        FileSink.binary(folder + "/out", ".parquet", new ParquetFormat<>(Keyed.class, 1)),
        IntStream.range(0, 80).mapToObj(i -> new Keyed(i, i == 43 ? "x" : "1")).toList());
    var source = Parquet.source(folder + "/out", Parsed.class);
    List<Scan.Piece> skipped = new ArrayList<>();
    assertThat(rows(source, new Scan(Use.WHOLE, mayEqual(20), skipped::add))).isEqualTo(8);
    assertThat(skipped).hasSize(9).containsOnly(Scan.Piece.ROW_GROUP);
    assertThatThrownBy(() -> rows(source, new Scan(Use.WHOLE, mayEqual(40), piece -> {})))
        .hasMessageContaining("row 44, column 'b'");
    Use onlyA = Use.only(Part.of(Parsed.class, "a"), Use.WHOLE);
    assertThat(rows(source, new Scan(onlyA, Guard.OPEN, piece -> {}))).isEqualTo(80);
  }

  @Test
  void aFolderSkipsOnlyAFileThatLacksItsColumn() throws Exception {
    record Lacking(String b) {}
    write(Parquet.sink(folder + "/t/a=1", Lacking.class), List.of(new Lacking("x")));
    write(Parquet.sink(folder + "/t/a=2", Lacking.class), List.of(new Lacking("x")));
    write(Parquet.sink(folder + "/t/a=3", Keyed.class), List.of(new Keyed(2, "x")));
    List<Scan.Piece> skipped = new ArrayList<>();
    var scan = new Scan(Use.WHOLE, mayEqual(2), skipped::add);
    assertThat(rows(Parquet.source(folder + "/t", Keyed.class), scan)).isEqualTo(2);
    assertThat(skipped).containsExactly(Scan.Piece.FILE);
  }

  @Test
  void aCountReadsOnlyTheFooterButStillBindsTheRecord() throws Exception {
    record Listed(int a, List<String> b) {}
    var rows = IntStream.range(0, 5000).mapToObj(i -> new Keyed(i, "b" + i)).toList();
    String file = ParquetFooterTest.edited(folder, rows, footer -> {});
    var scan = new Scan(Use.SHELL, Guard.OPEN, piece -> {});
    assertThat(rows(Parquet.source(file, Keyed.class), scan)).isEqualTo(5000);
    try (Batches batches = open(Parquet.source(file, Keyed.class), scan)) {
      assertThat(batches.next()).isPositive();
      assertThat(batches.bytesRead()).isLessThan(Files.size(Path.of(file)) / 50);
    }
    assertThatThrownBy(() -> rows(Parquet.source(file, Listed.class), scan))
        .hasMessageContaining("column 'b': it holds single values");
  }
}
