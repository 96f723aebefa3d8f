package dev.filbert.benchmarks.tables;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A query's rows as cells of text, in which the engines' types no longer differ. */
record Answer(List<List<String>> rows) {
  /** Marks a double. Sums of those depend on their order, so they need only be close. */
  private static final String INEXACT = "~";

  private static final double TOLERANCE = 1e-9;

  static Answer of(List<?> values) throws ReflectiveOperationException {
    List<List<String>> rows = new ArrayList<>();
    for (Object value : values) {
      List<String> cells = new ArrayList<>();
      flatten(value, cells);
      rows.add(cells);
    }
    return new Answer(rows);
  }

  static Answer read(Path file) throws IOException {
    return new Answer(
        Files.readAllLines(file).stream().map(line -> List.of(line.split("\t", -1))).toList());
  }

  void write(Path file) throws IOException {
    Path partial = Files.createTempFile(Files.createDirectories(file.getParent()), "partial", "");
    Files.write(partial, rows.stream().map(row -> String.join("\t", row)).toList());
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Fails unless this has the expected rows, in their order. */
  void check(Answer expected, String subject) {
    List<List<String>> got = withTiesSettled();
    List<List<String>> wanted = expected.withTiesSettled();
    for (int i = 0; i < Math.max(got.size(), wanted.size()); i++) {
      List<String> a = i < got.size() ? got.get(i) : List.of();
      List<String> b = i < wanted.size() ? wanted.get(i) : List.of();
      if (!exactCells(a).equals(exactCells(b)) || !haveCloseDoubles(a, b)) {
        throw new IllegalStateException(
            "WRONG ANSWER from %s, with %d rows for DuckDB's %d. Row %d is %s, not %s."
                .formatted(subject, got.size(), wanted.size(), i + 1, a, b));
      }
    }
  }

  /** Neighbours whose doubles are all close may come in any order, so this gives them one. */
  private List<List<String>> withTiesSettled() {
    List<List<String>> settled = new ArrayList<>(rows);
    int start = 0;
    for (int end = 1; end <= rows.size(); end++) {
      List<String> first = rows.get(start);
      if (end == rows.size()
          || doubles(first).length == 0
          || !haveCloseDoubles(first, rows.get(end))) {
        settled.subList(start, end).sort(Comparator.comparing(Answer::exactCells));
        start = end;
      }
    }
    return settled;
  }

  private static boolean haveCloseDoubles(List<String> row, List<String> other) {
    double[] a = doubles(row);
    double[] b = doubles(other);
    return a.length == b.length
        && IntStream.range(0, a.length)
            .allMatch(i -> Math.abs(a[i] - b[i]) <= TOLERANCE * Math.abs(b[i]));
  }

  private static double[] doubles(List<String> row) {
    return row.stream()
        .filter(cell -> cell.startsWith(INEXACT))
        .mapToDouble(cell -> Double.parseDouble(cell.substring(1)))
        .toArray();
  }

  private static String exactCells(List<String> row) {
    return row.stream()
        .map(cell -> cell.startsWith(INEXACT) ? INEXACT : cell)
        .collect(joining("\t"));
  }

  private static void flatten(@Nullable Object value, List<String> cells)
      throws ReflectiveOperationException {
    if (value instanceof Record) {
      for (RecordComponent component : value.getClass().getRecordComponents()) {
        Method accessor = component.getAccessor();
        accessor.setAccessible(true);
        flatten(accessor.invoke(value), cells);
      }
    } else if (value instanceof List<?> list) {
      for (Object element : list) {
        flatten(element, cells);
      }
    } else if (value instanceof Double) {
      cells.add(INEXACT + value);
    } else if (value instanceof BigDecimal decimal) {
      cells.add(decimal.stripTrailingZeros().toPlainString());
    } else {
      cells.add(value instanceof String ? "'" + value + "'" : String.valueOf(value));
    }
  }
}
