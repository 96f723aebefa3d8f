package dev.filbert.formats;

import dev.filbert.formats.Numbers.Mark;
import dev.filbert.io.FileSlice;
import dev.filbert.io.InputFile;
import dev.filbert.io.LineReader;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one file is written. It is settled once, from the file's first lines, and all of the file's
 * splits read by it.
 *
 * @param headLines the lines above the first row of data
 * @param padded whether the header has spaces around its names, so that cells will too
 */
record CsvDialect(char separator, long headLines, boolean padded, List<Heading> headings)
    implements Serializable {
  private static final int SAMPLE_LINES = 1000;
  private static final int SAMPLE_CHARS = 1 << 20;
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

  /** A column's name, and what its first cells prove about their spelling. */
  record Heading(String name, Mark mark, @Nullable DateOrder order) implements Serializable {}

  List<String> names() {
    return headings.stream().map(Heading::name).toList();
  }

  static CsvDialect of(InputFile file, @Nullable Class<?> record, ReadOptions options)
      throws IOException {
    int skipped = options.skipLines == null ? 0 : options.skipLines;
    String text = firstLines(file, options.charset(), skipped);
    List<Character> separators =
        options.separator == null ? SEPARATORS : List.of(options.separator);
    if (text.regionMatches(true, 0, "sep=", 0, 4) && text.indexOf('\n') == 5) {
      // Excel's way of naming the separator.
      CsvSource.requirePunctuation(text.charAt(4));
      separators = List.of(text.charAt(4));
      text = text.substring(6);
      skipped++;
    }
    List<CsvSample> samples = new ArrayList<>();
    for (char separator : separators) {
      samples.add(CsvSample.of(text, separator, options.quote));
    }
    try {
      return settle(
          samples,
          skipped,
          record == null ? null : RecordShape.of(record).withColumns(options.columnByComponent),
          options);
    } catch (BadValue e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  private static String firstLines(InputFile file, Charset charset, int skipped)
      throws IOException {
    var text = new StringBuilder();
    try (var lines = new LineReader(FileSlice.whole(file), charset)) {
      int n = -skipped;
      while (n < SAMPLE_LINES && text.length() < SAMPLE_CHARS && lines.hasNext()) {
        String line = lines.next();
        if (n >= 0) {
          text.append(line).append('\n');
        }
        n += n >= 0 && line.isBlank() ? 0 : 1;
      }
    } catch (UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
    return text.toString();
  }

  private static CsvDialect settle(
      List<CsvSample> samples, int skipped, @Nullable RecordShape shape, ReadOptions options) {
    if (options.columns != null) {
      int width = options.columns.size();
      CsvSample sample =
          Collections.max(
              samples,
              Comparator.comparingLong(
                  s -> s.rows().stream().filter(r -> r.width() == width).count()));
      return new CsvDialect(
          sample.separator(), skipped, false, headings(options.columns, sample, -1, shape));
    }
    for (CsvSample sample : samples) {
      if (sample.rows().isEmpty() && sample.complete()) {
        return new CsvDialect(sample.separator(), skipped, false, List.of());
      }
    }
    boolean search = options.skipLines == null;
    if (shape != null) {
      // Names match without their punctuation, so "name;" matches under a comma too: width decides.
      Optional<CsvSample.Header> best =
          samples.stream()
              .flatMap(
                  sample ->
                      sample.headerNaming(shape, search ? CsvSample.MAX_TITLE_ROWS : 1).stream())
              .max(
                  Comparator.comparingLong(CsvSample.Header::matches)
                      .thenComparingInt(CsvSample.Header::width));
      if (best.isPresent()) {
        return withHeader(best.get().sample(), best.get().row(), skipped, shape);
      }
    }
    CsvSample sample = bestFit(samples);
    if (sample.rows().isEmpty()) {
      throw new BadValue(
          "the first row has an unclosed quote, text after a closing quote, or over 100,000"
              + " columns. If it is a title, pass it with skipLines.");
    }
    int header = search && sample.fit() > 0 ? sample.rowHeadingTable() : 0;
    if (sample.fit() > 0 && sample.rows().get(header).width() == 1) {
      if (search && samples.size() > 1) {
        throw new BadValue(
            "line "
                + (skipped + sample.rows().get(0).line())
                + " may be a title above a table, or the header of a single column."
                + " Give the number of lines above the header with skipLines.");
      }
      sample = samples.get(0);
    }
    return withHeader(sample, header, skipped, shape);
  }

  private static CsvSample bestFit(List<CsvSample> samples) {
    Comparator<CsvSample> byFit =
        Comparator.comparingLong(CsvSample::fit).thenComparingInt(s -> s.fit() > 0 ? s.width() : 0);
    CsvSample best = Collections.max(samples, byFit);
    if (best.fit() > 0 && samples.stream().filter(s -> byFit.compare(s, best) == 0).count() > 1) {
      throw new BadValue(
          "more than one separator fits the file. Give it with separator, as in separator(';').");
    }
    return best;
  }

  private static CsvDialect withHeader(
      CsvSample sample, int index, int skipped, @Nullable RecordShape shape) {
    CsvRow header = sample.rows().get(index);
    int width = header.width();
    while (header.stripped(width - 1).isEmpty()
        && sample.below(index, width - 1).findAny().isEmpty()) {
      width--;
    }
    List<String> names = new ArrayList<>();
    boolean padded = false;
    for (int c = 0; c < width; c++) {
      String name = header.stripped(c);
      padded |= !header.quoted().get(c) && !name.equals(header.cells().get(c));
      names.add(
          name.isEmpty()
              ? "column" + (c + 1)
              : header.quoted().get(c) ? Formulas.restore(name) : name);
    }
    return new CsvDialect(
        sample.separator(),
        skipped + header.lastLine(),
        padded,
        headings(names, sample, index, shape));
  }

  private static List<Heading> headings(
      List<String> names, CsvSample sample, int header, @Nullable RecordShape shape) {
    List<Heading> headings = new ArrayList<>();
    names.forEach(name -> headings.add(new Heading(name, Mark.UNKNOWN, null)));
    if (shape == null) {
      return headings;
    }
    int[] columns = shape.bind(names);
    Map<Integer, Set<Mark>> marks = new HashMap<>();
    for (int i = 0; i < columns.length; i++) {
      int c = columns[i];
      Kind kind = shape.components.get(i).type().kind();
      if (c >= 0 && kind.isNumber()) {
        marks.put(c, shown(sample.below(header, c), Numbers::evidence));
      } else if (c >= 0 && kind.hasDate()) {
        Set<DateOrder> orders = shown(sample.below(header, c), Dates::evidence);
        headings.set(
            c,
            new Heading(
                names.get(c), Mark.UNKNOWN, orders.size() == 1 ? orders.iterator().next() : null));
      }
    }
    // Semicolons are how spreadsheets save in countries that write 1.234 for a thousand and more.
    boolean doubtful =
        marks.values().stream().anyMatch(m -> m.contains(Mark.COMMA))
            || (sample.separator() == ';' && marks.values().stream().allMatch(Set::isEmpty));
    marks.forEach(
        (c, shown) -> {
          Mark mark =
              shown.size() == 1
                  ? shown.iterator().next()
                  : doubtful ? Mark.UNKNOWN : Mark.PROBABLY_POINT;
          headings.set(c, new Heading(names.get(c), mark, null));
        });
    return headings;
  }

  private static <E> Set<E> shown(Stream<String> cells, Function<String, Optional<E>> evidence) {
    return cells.map(evidence).flatMap(Optional::stream).collect(Collectors.toSet());
  }
}
