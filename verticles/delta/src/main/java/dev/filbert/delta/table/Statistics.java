package dev.filbert.delta.table;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.filbert.column.Extent;
import dev.filbert.formats.parquet.TableColumn;
import dev.filbert.formats.parquet.TableWriter;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file's entry in the log, by which other engines skip it. What is in doubt is left out. */
final class Statistics {
  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS");

  private Statistics() {}

  static String of(TableWriter.Written file, List<TableColumn> indexed) {
    ObjectNode all = JsonNodeFactory.instance.objectNode().put("numRecords", file.rows());
    ObjectNode least = all.putObject("minValues");
    ObjectNode greatest = all.putObject("maxValues");
    ObjectNode nulls = all.putObject("nullCount");
    for (TableColumn column : indexed) {
      TableWriter.Summary summary = file.columns().get(column);
      if (summary == null) {
        continue;
      }
      nulls.put(column.stored(), summary.nulls());
      List<Extent> extents = summary.extents().stream().filter(Extent::mayHaveValue).toList();
      if (extents.stream().allMatch(it -> it.least() != null && it.greatest() != null)) {
        Object min =
            spell(extents.stream().map(Extent::least).min(Statistics::compare).orElse(null));
        Object max =
            spell(extents.stream().map(Extent::greatest).max(Statistics::compare).orElse(null));
        if (min != null && max != null) {
          least.putPOJO(column.stored(), min);
          greatest.putPOJO(column.stored(), max);
        }
      }
    }
    return all.toString();
  }

  @SuppressWarnings("unchecked")
  private static int compare(Object a, Object b) {
    return a instanceof String text
        ? Arrays.compare(text.codePoints().toArray(), ((String) b).codePoints().toArray())
        : ((Comparable<Object>) a).compareTo(b);
  }

  /** The protocol cuts both bounds of a time down to milliseconds, and readers allow for that. */
  private static @Nullable Object spell(@Nullable Object bound) {
    if (bound instanceof Instant instant) {
      Object local = spell(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
      return local == null ? null : local + "Z";
    } else if (bound instanceof LocalDateTime time) {
      return spell(time.toLocalDate()) == null ? null : MILLIS.format(time);
    } else if (bound instanceof LocalDate day) {
      // Readers differ on the calendar before that, and on years of five digits.
      return day.getYear() >= 1900 && day.getYear() <= 9999 ? day.toString() : null;
    } else if (bound instanceof Number number) {
      return Double.isFinite(number.doubleValue()) ? number : null;
    }
    return bound instanceof String ? bound : null;
  }
}
