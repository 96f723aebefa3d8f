package dev.filbert.formats.parquet;

import static dev.filbert.formats.Formats.read;
import static dev.filbert.formats.Formats.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.column.Scan;
import dev.filbert.formats.BadRow;
import dev.filbert.formats.Column;
import dev.filbert.formats.Formats;
import dev.filbert.formats.Parquet;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.ByteBufferAllocator;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bitpacking.BitPackingValuesWriter;
import org.apache.parquet.column.values.bytestreamsplit.ByteStreamSplitValuesWriter;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForInteger;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.apache.parquet.column.values.deltalengthbytearray.DeltaLengthByteArrayValuesWriter;
import org.apache.parquet.column.values.deltastrings.DeltaByteArrayWriter;
import org.apache.parquet.column.values.plain.BooleanPlainValuesWriter;
import org.apache.parquet.column.values.plain.PlainValuesWriter;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridValuesWriter;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The batch decoders, against pages from the column library's encoders. */
class ParquetEncodingsTest {
  record Longs(Long a) {}

  record Texts(Optional<String> a) {}

  record Truths(Boolean a) {}

  private enum Levels {
    RUNS,
    OLD_PACKING,
    VERSION_2
  }

  private static final ByteBufferAllocator HEAP = new HeapByteBufferAllocator();

  private final Random random = new Random(14);
  @TempDir Path folder;

  /** Values among stretches with no nulls, some and nothing else. */
  private <V> List<V> values(IntFunction<V> value) {
    return IntStream.range(0, 6000)
        .mapToObj(i -> random.nextInt(2) < i / 1300 % 3 ? null : value.apply(i))
        .toList();
  }

  private <V> String file(
      Type type,
      Levels levels,
      List<V> values,
      Supplier<ValuesWriter> encoder,
      BiConsumer<ValuesWriter, V> add)
      throws IOException {
    var out = new ByteArrayOutputStream();
    out.write("PAR1".getBytes(StandardCharsets.UTF_8));
    for (int from = 0, to; from < values.size(); from = to) {
      to = Math.min(values.size(), from + 1 + random.nextInt(2500));
      ValuesWriter data = encoder.get();
      ValuesWriter present =
          levels == Levels.OLD_PACKING
              ? new BitPackingValuesWriter(1, 64, 4096, HEAP)
              : new RunLengthBitPackingHybridValuesWriter(1, 64, 4096, HEAP);
      for (V value : values.subList(from, to)) {
        present.writeInteger(value == null ? 0 : 1);
        if (value != null) {
          add.accept(data, value);
        }
      }
      byte[] head = bytes(present.getBytes());
      byte[] body = bytes(data.getBytes());
      Encoding encoding = Encoding.valueOf(data.getEncoding().name());
      int skipped = levels == Levels.VERSION_2 ? 4 : 0;
      int size = head.length - skipped + body.length;
      var header =
          new PageHeader(skipped > 0 ? PageType.DATA_PAGE_V2 : PageType.DATA_PAGE, size, size);
      Encoding packing = Encoding.valueOf(present.getEncoding().name());
      header.setData_page_header(new DataPageHeader(to - from, encoding, packing, packing));
      header.setData_page_header_v2(
          new DataPageHeaderV2(to - from, 0, to - from, encoding, head.length - 4, 0));
      Util.writePageHeader(header, out);
      out.write(head, skipped, head.length - skipped);
      out.write(body);
    }
    int rows = values.size();
    int end = out.size();
    var chunk =
        new ColumnMetaData(
            type,
            List.of(),
            List.of("a"),
            CompressionCodec.UNCOMPRESSED,
            rows,
            end - 4,
            end - 4,
            4);
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("row").setNum_children(1),
            new SchemaElement("a").setType(type).setRepetition_type(FieldRepetitionType.OPTIONAL));
    var group = new RowGroup(List.of(new ColumnChunk(0).setMeta_data(chunk)), end, rows);
    Util.writeFileMetaData(new FileMetaData(1, schema, rows, List.of(group)), out);
    out.write(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(out.size() - end).array());
    out.write("PAR1".getBytes(StandardCharsets.UTF_8));
    return Files.write(folder.resolve(UUID.randomUUID() + ".parquet"), out.toByteArray())
        .toString();
  }

  private static byte[] bytes(BytesInput input) throws IOException {
    var out = new ByteArrayOutputStream();
    input.writeAllTo(out);
    return out.toByteArray();
  }

  private <T, V> void check(
      Class<T> record,
      Function<T, V> get,
      Type type,
      List<V> values,
      BiConsumer<ValuesWriter, V> add,
      List<Supplier<ValuesWriter>> encoders)
      throws Exception {
    for (Supplier<ValuesWriter> encoder : encoders) {
      for (Levels levels : Levels.values()) {
        String file = file(type, levels, values, encoder, add);
        assertThat(read(Parquet.source(file, record)).stream().map(get).toList()).isEqualTo(values);
        damage(Path.of(file), record);
      }
    }
  }

  /** With no checksum a change may pass unseen, but any failure must name the file. */
  private void damage(Path file, Class<?> record) throws Exception {
    byte[] sound = Files.readAllBytes(file);
    for (int trial = 0; trial < 10; trial++) {
      byte[] bytes = sound.clone();
      bytes[random.nextInt(trial < 5 ? 60 : bytes.length)] = (byte) random.nextInt();
      Files.write(file, bytes);
      try {
        read(Parquet.source(file.toString(), record));
      } catch (IOException | RuntimeException e) {
        assertThat(e).hasMessageContaining(file.toString());
      }
    }
  }

  @Test
  void integersOfEveryWidth() throws Exception {
    check(
        Longs.class,
        Longs::a,
        Type.INT64,
        values(i -> random.nextLong() >> i / 32 % 64),
        ValuesWriter::writeLong,
        List.of(
            () -> new PlainValuesWriter(64, 4096, HEAP),
            () -> new DeltaBinaryPackingValuesWriterForLong(64, 4096, HEAP),
            () -> new ByteStreamSplitValuesWriter.LongByteStreamSplitValuesWriter(64, 4096, HEAP)));
    check(
        Longs.class,
        Longs::a,
        Type.INT32,
        values(i -> (long) (random.nextInt() >> i / 32 % 32)),
        (out, value) -> out.writeInteger(value.intValue()),
        List.of(
            () -> new PlainValuesWriter(64, 4096, HEAP),
            () -> new DeltaBinaryPackingValuesWriterForInteger(64, 4096, HEAP)));
  }

  @Test
  void textAndTruths() throws Exception {
    check(
        Texts.class,
        row -> row.a.orElse(null),
        Type.BYTE_ARRAY,
        values(
            i ->
                "x".repeat(i % 701 == 0 ? 9000 : random.nextInt(20)) + (i % 7 == 0 ? "é" + i : "")),
        (out, value) -> out.writeBytes(Binary.fromString(value)),
        List.of(
            () -> new PlainValuesWriter(64, 4096, HEAP),
            () -> new DeltaLengthByteArrayValuesWriter(64, 4096, HEAP),
            () -> new DeltaByteArrayWriter(64, 4096, HEAP)));
    check(
        Truths.class,
        Truths::a,
        Type.BOOLEAN,
        values(i -> i % 500 < 200 || random.nextBoolean()),
        ValuesWriter::writeBoolean,
        List.of(
            BooleanPlainValuesWriter::new,
            () -> new RunLengthBitPackingHybridValuesWriter(1, 64, 4096, HEAP)));
  }

  @Test
  void runsOfEveryWidthAreReadAndWritten() throws Exception {
    for (int width = 1; width < 32; width++) {
      int[] values = new int[1000 + width];
      var theirs = new RunLengthBitPackingHybridEncoder(width, 64, 4096, HEAP);
      for (int i = 0; i < values.length; i++) {
        values[i] = i % 150 > 100 ? values[i - 1] : random.nextInt() >>> (32 - width);
        theirs.writeInt(values[i]);
      }
      var ours = new ParquetBuffer();
      ours.addRuns(values, values.length, width);
      for (byte[] stored : List.of(bytes(theirs.toBytes()), Arrays.copyOf(ours.bytes, ours.size))) {
        byte[] page = Arrays.copyOf(stored, stored.length + ParquetPages.SLACK);
        var runs = new ParquetBits(new ParquetPages(null, "a"), page, 0, stored.length, width);
        long[] out = new long[60];
        for (int from = 0, count; from < values.length; from += count) {
          count = Math.min(values.length - from, 1 + random.nextInt(out.length));
          runs.read(out, count);
          assertThat(Arrays.stream(out, 0, count).mapToInt(v -> (int) v).toArray())
              .isEqualTo(Arrays.copyOfRange(values, from, from + count));
        }
      }
    }
  }

  @Test
  void sharedPrefixesDoNotMakeAHugeBatch() throws Exception {
    List<String> values = IntStream.range(0, 100).mapToObj(i -> "x".repeat(300_000) + i).toList();
    String file =
        file(
            Type.BYTE_ARRAY,
            Levels.RUNS,
            values,
            () -> new DeltaByteArrayWriter(64, 4096, HEAP),
            (out, value) -> out.writeBytes(Binary.fromString(value)));
    assertThat(read(Parquet.source(file, Texts.class)))
        .map(row -> row.a.orElseThrow())
        .isEqualTo(values);
    try (var batches =
        ParquetSkippingTest.open(Parquet.source(file, Texts.class), Scan.EVERYTHING)) {
      assertThat(batches.next()).isBetween(1, 5);
    }
  }

  @Test
  void aShortcutGivesWhatTheGeneralConversionGives() {
    List<SchemaElement> columns = new ArrayList<>();
    for (Type type : List.of(Type.INT32, Type.INT64, Type.FLOAT, Type.DOUBLE, Type.BYTE_ARRAY)) {
      columns.add(new SchemaElement("a").setType(type));
      for (int scale : new int[] {0, 2, 18, 22, 23}) {
        columns.add(
            new SchemaElement("a")
                .setType(type)
                .setConverted_type(ConvertedType.DECIMAL)
                .setScale(scale));
      }
      for (String name : List.of("DATE", "TIMESTAMP_MILLIS", "UINT_32", "UINT_64")) {
        columns.add(
            new SchemaElement("a").setType(type).setConverted_type(ConvertedType.valueOf(name)));
      }
      for (TimeUnit unit :
          List.of(TimeUnit.MICROS(new MicroSeconds()), TimeUnit.NANOS(new NanoSeconds()))) {
        columns.add(
            new SchemaElement("a")
                .setType(type)
                .setLogicalType(LogicalType.TIMESTAMP(new TimestampType(false, unit))));
      }
    }
    List<Class<?>> targets =
        List.of(
            byte.class,
            short.class,
            int.class,
            long.class,
            float.class,
            double.class,
            BigDecimal.class,
            LocalDate.class,
            Instant.class,
            LocalDateTime.class,
            String.class);
    int covered = 0;
    for (SchemaElement column : columns) {
      for (Class<?> target : targets) {
        var calendar = new ParquetCalendar(random.nextBoolean(), false, "UTC");
        var values = new ParquetValues(column, ValueType.of(target), calendar, Spelling.STANDARD);
        var shortcut = new ParquetShortcut(values);
        for (int trial = 0; trial < 300; trial++) {
          byte[] digits =
              new BigInteger(random.nextInt(100), random)
                  .multiply(BigInteger.valueOf(trial % 2 * 2 - 1))
                  .toByteArray();
          byte[] bytes = Arrays.copyOf(digits, digits.length + ParquetPages.SLACK);
          long raw = random.nextLong() >> random.nextInt(64);
          raw = ParquetDecoder.width(column) == 4 ? (int) raw : raw;
          raw = column.type == Type.BYTE_ARRAY ? ParquetDecoder.run(0, digits.length) : raw;
          if (shortcut.covers(raw, bytes)) {
            Object value = values.convert(raw, bytes);
            if (!target.isPrimitive()) {
              assertThat(shortcut.object(raw, bytes)).isEqualTo(value);
            } else if (!Double.isNaN(((Number) value).doubleValue())) {
              assertThat(shortcut.bits(raw, bytes))
                  .as("%s as %s", column, target)
                  .isEqualTo(ParquetColumn.bitsOf(value));
            }
            covered++;
          }
        }
      }
    }
    assertThat(covered).isGreaterThan(10_000);
  }

  @Test
  void aBadEntryOfADictionaryIsAnErrorOnlyForItsRows() throws Exception {
    record Text(String a, byte[] b) {}
    record Parsed(Integer a, @Column("b") byte[] bytes) {}
    List<String> cells = List.of("1", "NA", "one");
    write(
        Parquet.sink(folder + "/out", Text.class),
        IntStream.range(0, 3000)
            .mapToObj(i -> new Text(cells.get(i < 2998 ? i % 2 : 2), new byte[] {7}))
            .toList());
    var source = Parquet.source(folder + "/out", Parsed.class);
    try (var rows = source.split(1).get(0).open()) {
      for (int i = 0; i < 2998; i++) {
        Parsed row = rows.next();
        assertThat(row.a).isEqualTo(i % 2 == 0 ? 1 : null);
        assertThat(row.bytes[0]++).isEqualTo((byte) 7);
      }
      assertThatThrownBy(rows::hasNext).hasMessageContaining("row 2999, column 'a'");
    }
    List<Object> good = new ArrayList<>();
    assertThat(Formats.badRows(source, 1, good)).map(BadRow::line).containsExactly(2999L, 3000L);
    assertThat(good).hasSize(2998);
  }
}
