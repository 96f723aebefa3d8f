package dev.filbert.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.column.Columns;
import dev.filbert.column.Part;
import dev.filbert.column.Use;
import dev.filbert.serial.Codec;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class ColumnFramesTest {
  record Price(BigDecimal amount, Instant since) {}

  record Item(long id, Double weight, String kind, LocalDate day, Optional<Price> price) {}

  private static final class Written {
    final List<byte[]> frames = new ArrayList<>();
    final ColumnWriter writer =
        new ColumnWriter(1, 1 << 16, (to, frame, end) -> frames.add(Arrays.copyOf(frame, end)));

    Written(List<?> values, Use use, int batchSize) {
      var batch = new Columns(use);
      values.forEach(batch::add);
      for (int from = 0; from < values.size(); from += batchSize) {
        batch.clear();
        values.subList(from, Math.min(values.size(), from + batchSize)).forEach(batch::add);
        writer.write(batch, 0);
      }
      writer.flush();
    }

    List<Object> read() {
      List<Object> values = new ArrayList<>();
      for (var lists = new ColumnReader(Frames.of(frames), Codec.ENGINE); lists.hasNext(); ) {
        Columns rows = lists.next();
        for (int row = 0; row < rows.size(); row++) {
          values.add(rows.get(row));
        }
      }
      return values;
    }
  }

  @Test
  void rowsComeBackEqual() {
    List<Object> items = items(text -> text);
    List<Object> lists = listOf(3000, n -> n % 9 == 0 ? null : List.of(n, "n" + n));

    assertThat(new Written(items, Use.WHOLE, 1000).read()).isEqualTo(items);
    assertThat(new Written(lists, Use.WHOLE, 1000).read()).isEqualTo(lists);
  }

  @Test
  void bytesDependNeitherOnIdentityNorOnBatches() {
    var shared = new Written(items(String::intern), Use.WHOLE, 1000);
    var apart = new Written(items(text -> text), Use.WHOLE, 7);

    assertThat(apart.frames).containsExactlyElementsOf(shared.frames);
    assertThat(apart.writer.heapBytes()).isEqualTo(shared.writer.heapBytes());
  }

  @Test
  void repeatedStringsAreSharedAndCountOnceAFrame() {
    var repeated = new Written(listOf(500, n -> "kind " + n % 3), Use.WHOLE, 500);
    var distinct = new Written(listOf(500, n -> "kind " + n), Use.WHOLE, 500);

    List<Object> read = repeated.read();
    assertThat(read.get(0)).isSameAs(read.get(3));
    assertThat(repeated.writer.heapBytes()).isBetween(500L * 4, 500L * 5);
    assertThat(distinct.writer.heapBytes()).isBetween(500L * 50, 500L * 80);
  }

  @Test
  void aFrameOfManyObjectsInFewBytesEndsEarly() {
    var written = new Written(listOf(1000, n -> new Object[1000]), Use.WHOLE, 1000);

    // Each is 1 KB here, and 4 KB once it is read.
    assertThat(written.frames).allMatch(frame -> frame.length < (1 << 16) / 4);
  }

  @Test
  void rowsForVeryManyBucketsDoNotAllWait() {
    int[] written = {0};
    var writer = new ColumnWriter(200_000, 4 << 20, (bucket, frame, length) -> written[0]++);
    var row = new Columns(Use.WHOLE);
    row.add(1L);

    for (int bucket = 0; bucket < 200_000; bucket++) {
      writer.write(row, bucket);
    }

    assertThat(written[0]).isGreaterThan(100_000);
    writer.flush();
    assertThat(written[0]).isEqualTo(200_000);
  }

  @Test
  void unusedPartsTakeNothing() {
    var ids =
        new Written(items(text -> text), Use.only(Part.of(Item.class, "id"), Use.WHOLE), 1000);

    assertThat(ids.writer.heapBytes()).isEqualTo(3000L * Long.BYTES);
    assertThat(ids.frames.stream().mapToInt(frame -> frame.length).sum()).isLessThan(3000 * 9);
  }

  private static List<Object> items(UnaryOperator<String> sharing) {
    var random = new Random(1);
    LocalDate[] days = {null, LocalDate.MIN, LocalDate.MAX, LocalDate.EPOCH};
    return listOf(
        3000,
        n ->
            new Item(
                random.nextLong() >> (n / 40),
                n % 3 == 0 ? null : random.nextDouble(),
                n % 7 == 0 ? null : sharing.apply("ключ " + random.nextInt(1 + n / 10)),
                n < days.length ? days[n] : LocalDate.ofEpochDay(random.nextInt(20_000)),
                random.nextBoolean()
                    ? Optional.empty()
                    : Optional.of(
                        new Price(
                            BigDecimal.valueOf(random.nextLong(), n % 5 - 2).pow(1 + n % 2),
                            Instant.ofEpochSecond(random.nextInt(), n)))));
  }

  private static List<Object> listOf(int size, IntFunction<Object> value) {
    Object[] values = new Object[size];
    Arrays.setAll(values, value);
    return Arrays.asList(values);
  }
}
