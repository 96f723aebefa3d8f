package dev.filbert.formats.parquet;

import static dev.filbert.formats.Formats.read;
import static dev.filbert.formats.Formats.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.formats.Column;
import dev.filbert.formats.Parquet;
import dev.filbert.formats.ParquetSource;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import dev.filbert.io.TextFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnCryptoMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.EncryptionWithFooterKey;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Float16Type;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a footer says about the values, tried by rewriting the footers of Filbert's own files. */
class ParquetFooterTest {
  record Old(
      LocalDate day, List<Instant> micros, Map<String, LocalDate> days, LocalDateTime local) {}

  record Moment(@Column(scale = 3) Instant at) {}

  record Numbered(List<Integer> numbers) {}

  private static final ParquetCalendar MODERN = new ParquetCalendar(false, false, null);

  @TempDir Path folder;

  @SuppressWarnings("unchecked")
  private <T> ParquetSource<T> edited(List<T> rows, Consumer<FileMetaData> edit) throws Exception {
    return Parquet.source(edited(folder, rows, edit), (Class<T>) rows.get(0).getClass());
  }

  @SuppressWarnings("unchecked")
  static <T> String edited(Path folder, List<T> rows, Consumer<FileMetaData> edit)
      throws Exception {
    Class<T> record = (Class<T>) rows.get(0).getClass();
    Path out = folder.resolve(UUID.randomUUID().toString());
    write(Parquet.sink(out.toString(), record), rows);
    Path file = out.resolve("part-00000.parquet");
    byte[] old = Files.readAllBytes(file);
    int length = ByteBuffer.wrap(old).order(ByteOrder.LITTLE_ENDIAN).getInt(old.length - 8);
    var bytes = new ByteArrayOutputStream();
    int start = old.length - 8 - length;
    bytes.write(old, 0, start);
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(old, start, length));
    edit.accept(footer);
    Util.writeFileMetaData(footer, bytes);
    bytes.write(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(bytes.size() - start).array());
    bytes.write(old, 0, 4);
    return Files.write(file, bytes.toByteArray()).toString();
  }

  private static Consumer<FileMetaData> spark(String... notes) {
    return footer -> {
      for (int i = 0; i < notes.length; i += 2) {
        footer.addToKey_value_metadata(
            new KeyValue("org.apache.spark." + notes[i]).setValue(notes[i + 1]));
      }
    };
  }

  private static Old old(String day, String localDay) {
    return new Old(
        LocalDate.parse(day),
        List.of(Instant.parse(day + "T12:00:00.000001Z")),
        Map.of("k", LocalDate.parse(day)),
        LocalDate.parse(localDay).atStartOfDay());
  }

  @ParameterizedTest
  @CsvSource({
    "0000-12-30, 0001-01-01",
    "-0043-03-13, -0043-03-15",
    "1500-06-25, 1500-06-15",
    "1500-03-10, 1500-03-01",
    "1582-10-14, 1582-10-04",
    "1582-10-15, 1582-10-15",
    "2025-12-25, 2025-12-25"
  })
  void aLegacyCalendarIsConvertedAtAnyDepth(String stored, String meant) throws Exception {
    List<Old> rows = List.of(old(stored, stored));
    assertThat(
            read(edited(rows, spark("version", "3.5.1", "legacyDateTime", "", "timeZone", "UTC"))))
        .containsExactly(old(meant, stored));
    assertThat(read(edited(rows, spark("version", "2.4.8")).zone(ZoneId.of("UTC"))))
        .containsExactly(old(meant, stored));
    assertThat(read(edited(rows, spark("version", "3.5.1", "legacyINT96", "")))).isEqualTo(rows);
  }

  @Test
  void aLegacyTimeKeepsWhatItsWritersClockShowed() throws Exception {
    var noon = new Moment(Instant.parse("1850-01-01T20:00:00Z"));
    var source = edited(List.of(noon), spark("version", "2.4.8"));
    assertThatThrownBy(() -> read(source)).hasMessageContainingAll("legacy calendar", "zone(");
    assertThat(read(source.zone(ZoneId.of("America/Los_Angeles"))))
        .containsExactly(new Moment(Instant.parse("1850-01-01T19:52:58Z")));
  }

  private static Object convert(
      SchemaElement column, Class<?> type, ParquetCalendar calendar, byte[] stored) {
    return new ParquetValues(column, ValueType.of(type), calendar, Spelling.STANDARD)
        .convert(stored);
  }

  private static Object int96(Instant time, ParquetCalendar calendar) {
    long day = 86_400_000_000L;
    long micros = time.getEpochSecond() * 1_000_000 + 2_440_588 * day;
    ByteBuffer stored = ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN);
    stored.putLong(micros % day * 1000).putInt((int) (micros / day));
    return convert(
        new SchemaElement("a").setType(Type.INT96), Instant.class, calendar, stored.array());
  }

  @Test
  void int96CoversAllOfSparksRange() {
    for (String year : List.of("-290000", "0001", "1969", "9999", "+290000")) {
      Instant time = Instant.parse(year + "-12-30T23:00:00Z");
      assertThat(int96(time, MODERN)).isEqualTo(time);
    }
    assertThat(int96(Instant.parse("1500-06-25T12:00:00Z"), new ParquetCalendar(false, true, "Z")))
        .isEqualTo(Instant.parse("1500-06-15T12:00:00Z"));
  }

  @ParameterizedTest
  @CsvSource({
    "0x3C00, 1",
    "0xC100, -2.5",
    "0x7BFF, 65504",
    "0x0001, 0x1p-24",
    "0x8000, -0.0",
    "0xFC00, -Infinity",
    "0x7E00, NaN"
  })
  void halfFloatsAreExact(int bits, String value) {
    var column =
        new SchemaElement("a")
            .setType(Type.FIXED_LEN_BYTE_ARRAY)
            .setLogicalType(LogicalType.FLOAT16(new Float16Type()));
    var stored = ByteBuffer.allocate(2).order(ByteOrder.LITTLE_ENDIAN).putShort((short) bits);
    assertThat(convert(column, Float.class, MODERN, stored.array()))
        .isEqualTo(Float.valueOf(value));
    assertThat(convert(column, Double.class, MODERN, stored.array()))
        .isEqualTo(Double.valueOf(value));
  }

  @Test
  void olderReadersFindAConvertedTypeForEachTime() {
    record Times(
        Instant a,
        @Column(scale = 3) LocalDateTime b,
        LocalTime c,
        @Column(scale = 3) LocalTime d,
        @Column(scale = 9) Instant e) {}
    assertThat(ParquetLayout.of(Times.class).field().children())
        .extracting(field -> String.valueOf(field.element().converted_type))
        .containsExactly(
            "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS", "TIME_MICROS", "TIME_MILLIS", "null");
  }

  @Test
  void aWrongCountOfRowsIsDamage() throws Exception {
    for (int change : new int[] {-1, 1}) {
      Consumer<FileMetaData> edit = footer -> footer.row_groups.get(0).num_rows += change;
      var lists = edited(List.of(new Numbered(List.of(1, 2)), new Numbered(List.of(3, 4))), edit);
      var flat = edited(List.of(new Moment(Instant.EPOCH), new Moment(null)), edit);
      assertThatThrownBy(() -> read(lists)).hasMessageContainingAll("damaged", "its rows");
      assertThatThrownBy(() -> read(flat)).hasMessageContainingAll("damaged", "its rows");
    }
  }

  @Test
  void whatIsNotSupportedIsNotCalledDamage() throws Exception {
    var key = ColumnCryptoMetaData.ENCRYPTION_WITH_FOOTER_KEY(new EncryptionWithFooterKey());
    Map<String, Consumer<ColumnChunk>> edits =
        Map.of(
            "LZO", chunk -> chunk.meta_data.setCodec(CompressionCodec.LZO),
            "encrypted", chunk -> chunk.setCrypto_metadata(key),
            "other files", chunk -> chunk.setFile_path("part-1.parquet"));
    for (var edit : edits.entrySet()) {
      var source =
          edited(
              List.of(new Moment(Instant.EPOCH)),
              footer -> footer.row_groups.get(0).columns.forEach(edit.getValue()));
      assertThatThrownBy(() -> read(source))
          .hasMessageContaining(edit.getKey())
          .hasMessageNotContaining("damaged");
    }
    assertThatThrownBy(() -> read(TextFiles.lines(folder.toString(), StandardCharsets.UTF_8), 9))
        .hasMessageContaining("Parquet.source");
  }
}
