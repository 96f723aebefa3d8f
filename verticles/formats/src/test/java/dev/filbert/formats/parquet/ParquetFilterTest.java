package dev.filbert.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.formats.Column;
import dev.filbert.formats.Parquet;
import dev.filbert.formats.StageReports;
import dev.filbert.formats.parquet.ParquetSkippingTest.Moment;
import dev.filbert.formats.parquet.ParquetSkippingTest.Money;
import dev.filbert.formats.parquet.ParquetSkippingTest.Real;
import dev.filbert.formats.parquet.ParquetSkippingTest.Text;
import dev.filbert.formats.parquet.ParquetSkippingTest.Whole;
import dev.filbert.formats.parquet.ParquetSkippingTest.Wide;
import dev.filbert.function.Condition;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.apache.parquet.format.FileMetaData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real filters over files whose statistics could mislead. */
class ParquetFilterTest {
  private static Filbert filbert;
  @TempDir private Path scratch;
  @TempDir private Path table;
  private int files;
  private long skipped;

  @BeforeAll
  static void start() {
    filbert = Filbert.start("local[2]").await();
  }

  @AfterAll
  static void stop() {
    filbert.close().await();
  }

  private void add(Consumer<FileMetaData> edit, Object... rows) throws Exception {
    Path file = Path.of(ParquetFooterTest.edited(scratch, List.of(rows), edit));
    Files.move(file, table.resolve(files++ + ".parquet"));
  }

  private void add(Object... rows) throws Exception {
    add(footer -> {}, rows);
  }

  private <T> long count(Class<T> as, Condition<T> condition) {
    Run run = filbert.newRun("test");
    long count = run.read(Parquet.source(table.toString(), as)).filter(condition).count().await();
    skipped = StageReports.of(filbert, run).skipped("rowGroups");
    return count;
  }

  @Test
  void nanIsFoundThoughTheBoundsLeaveItOut() throws Exception {
    byte[] seven = {0, 0, 0, 0, 0, 0, 0x1C, 0x40};
    add(
        footer -> ParquetSkippingTest.stated(footer).setMin_value(seven).setMax_value(seven),
        new Real(7.0),
        new Real(Double.NaN));
    assertThat(count(Real.class, it -> it.a() != 7)).isOne();
    assertThat(count(Real.class, it -> !(it.a() <= 9))).isOne();
    assertThat(count(Real.class, it -> Double.compare(it.a(), 9) > 0)).isOne();
    assertThat(count(Real.class, it -> it.a() > 9)).isZero();
    assertThat(skipped).isOne();
  }

  @Test
  void bothZerosEqualZero() throws Exception {
    add(new Real(-0.0));
    add(new Real(1.0));
    assertThat(count(Real.class, it -> it.a() == 0)).isOne();
    assertThat(skipped).isOne();
  }

  @Test
  void aNullIsFoundWithoutItsCount() throws Exception {
    add(
        footer -> ParquetSkippingTest.stated(footer).unsetNull_count(),
        new Wide(1L),
        new Wide(null));
    add(new Wide(1L));
    assertThat(count(Wide.class, it -> it.a() == null)).isOne();
    assertThat(skipped).isOne();
  }

  @Test
  void textIsFoundWhateverItsBoundsAreOrderedBy() throws Exception {
    add(
        footer -> {
          ParquetSkippingTest.toLegacy(footer);
          // Old writers compared signed bytes.
          var stated = ParquetSkippingTest.stated(footer);
          stated.setMin(stated.getMax()).setMax(new byte[] {'Z', 'o', 'e'});
        },
        new Text("Ada"),
        new Text("Émile"),
        new Text("Zoe"));
    add(new Text("～"), new Text("😀"));
    String longest = "b" + "z".repeat(5000);
    add(new Text(longest));
    assertThat(count(Text.class, it -> it.a().equals("Ada"))).isOne();
    assertThat(skipped).isPositive();
    assertThat(count(Text.class, it -> it.a().compareTo("～") >= 0)).isOne();
    assertThat(count(Text.class, it -> it.a().compareTo("😀") > 0)).isOne();
    assertThat(count(Text.class, it -> it.a().compareTo("～") < 0)).isEqualTo(5);
    assertThat(count(Text.class, it -> it.a().equals(longest))).isOne();
    assertThat(count(Text.class, it -> it.a().compareTo(longest) <= 0)).isEqualTo(3);
  }

  @Test
  void eachFileHasItsOwnUnitOfTime() throws Exception {
    record Millis(@Column(scale = 3) Instant a) {}
    record Micros(@Column(scale = 6) Instant a) {}
    Instant time = Instant.parse("2025-01-01T00:00:00.123Z");
    Instant between = time.plusNanos(500);
    add(new Millis(time));
    add(new Micros(time.plusNanos(1000)));
    assertThat(count(Moment.class, it -> it.a().isBefore(between))).isOne();
    assertThat(count(Moment.class, it -> it.a().isAfter(between))).isOne();
    assertThat(count(Moment.class, it -> it.a().equals(time))).isOne();
    assertThat(skipped).isOne();
  }

  @Test
  void eachFileHasItsOwnScale() throws Exception {
    record Tenths(@Column(scale = 1) BigDecimal a) {}
    record Cents(@Column(scale = 2) BigDecimal a) {}
    add(new Tenths(new BigDecimal("1.5")));
    add(new Cents(new BigDecimal("1.51")));
    var between = new BigDecimal("1.505");
    assertThat(count(Money.class, it -> it.a().compareTo(between) < 0)).isOne();
    assertThat(count(Money.class, it -> it.a().compareTo(between) > 0)).isOne();
    assertThat(skipped).isOne();
  }

  @Test
  void aConstantMayBeWiderThanItsColumn() throws Exception {
    add(new Whole(5));
    add(new Wide(1L << 40));
    assertThat(count(Wide.class, it -> it.a() < 1L << 32)).isOne();
    assertThat(skipped).isOne();
    assertThat(count(Wide.class, it -> it.a() != (1L << 32) + 5)).isEqualTo(2);
  }
}
