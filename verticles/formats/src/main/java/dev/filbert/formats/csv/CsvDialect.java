package dev.filbert.formats.csv;

import dev.filbert.formats.DateOrder;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.FolderValues;
import dev.filbert.formats.row.Numbers.Mark;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.io.FileSlice;
import dev.filbert.io.InputFile;
import dev.filbert.io.LineReader;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How one file is written. It is settled once, from the file's first lines, and all of the file's
 * splits read by it.
 *
 * @param headLines the lines above the first row of data
 * @param padded whether the header has spaces at all its separators, so that rows will too
 * @param quotesAll whether even an empty row has quotes
 * @param width the cells that a row may have; those beyond the headings have no name
 * @param strays null if every row is known to be data
 */
public record CsvDialect(
    CsvOrigin origin,
    char separator,
    long headLines,
    boolean padded,
    boolean quotesAll,
    int width,
    List<Heading> headings,
    @Nullable CsvStrays strays)
    implements Serializable {
  private static final int SAMPLE_LINES = 1000;
  private static final int SAMPLE_CHARS = 1 << 20;
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

  /** A column's name, and what its first cells prove about their spelling. */
  record Heading(String name, Mark mark, @Nullable DateOrder order) implements Serializable {}

  public List<String> names() {
    return headings.stream().map(Heading::name).toList();
  }

  /** A repeated name gets its position, and never takes the name of another column. */
  public List<String> keys() {
    List<String> names = names();
    Set<String> given = new HashSet<>(names);
    Set<String> taken = new HashSet<>();
    List<String> keys = new ArrayList<>();
    for (int c = 0; c < width; c++) {
      String name = c < names.size() ? names.get(c) : nameOfUnnamed(c);
      String key = name;
      while (taken.contains(key) || (!key.equals(name) && given.contains(key))) {
        key += "_" + (c + 1);
      }
      taken.add(key);
      keys.add(key);
    }
    return keys;
  }

  public static String nameOfUnnamed(int column) {
    return "column" + (column + 1);
  }

  public static CsvDialect of(InputFile file, @Nullable RecordShape shape, CsvOptions options)
      throws IOException {
    CsvOrigin origin = CsvOrigin.of(file);
    int skipped = options.skipLines == null ? 0 : options.skipLines;
    String text = firstLines(file, options, skipped);
    List<Character> separators =
        options.separator == null ? SEPARATORS : List.of(options.separator);
    if (text.regionMatches(true, 0, "sep=", 0, 4)
        && text.indexOf('\n') == 5
        && origin == CsvOrigin.FOREIGN) {
      // Excel's way of naming the separator.
      CsvOptions.requirePunctuation(text.charAt(4));
      separators = List.of(text.charAt(4));
      text = text.substring(6);
      skipped++;
    }
    List<CsvSample> samples = new ArrayList<>();
    for (char separator : separators) {
      if (separator != options.comment || separators.size() == 1) {
        samples.add(CsvSample.of(text, skipped, separator, options));
      }
    }
    try {
      CsvDialect dialect = settle(samples, skipped, origin, shape, options);
      if (shape != null && !dialect.headings.isEmpty()) {
        requireColumns(new FolderValues(file, shape, options), dialect, shape);
      }
      return dialect;
    } catch (BadValue e) {
      throw e.failing(file);
    }
  }

  private static void requireColumns(FolderValues folders, CsvDialect dialect, RecordShape shape) {
    try {
      int[] columns = shape.bind(dialect.names(), folders::has);
      if (IntStream.of(columns).allMatch(column -> column < 0) && !folders.fillsAll()) {
        throw new BadValue(shape.matchesNone("columns", dialect.names()) + ".");
      }
    } catch (BadValue e) {
      throw e.on(Math.max(dialect.headLines, 1));
    }
  }

  private static String firstLines(InputFile file, CsvOptions options, int skipped)
      throws IOException {
    var text = new StringBuilder();
    try (var lines = new LineReader(FileSlice.whole(file), options.charset())) {
      int n = -skipped;
      while (n < SAMPLE_LINES && text.length() < SAMPLE_CHARS && lines.hasNext()) {
        String line = lines.next();
        if (n >= 0) {
          text.append(line).append('\n');
        }
        n += n >= 0 && line.isBlank() ? 0 : 1;
      }
      if (n > -skipped && n < (options.columns == null ? 1 : 0)) {
        throw new BadValue(
                "skipLines(%s) passes over the whole file. Give only the lines above the header."
                    .formatted(skipped))
            .failing(file, n + skipped);
      }
    } catch (UncheckedIOException e) {
      throw new IOException(e.getMessage(), e);
    }
    return text.toString();
  }

  private static CsvDialect settle(
      List<CsvSample> samples,
      int skipped,
      CsvOrigin origin,
      @Nullable RecordShape shape,
      CsvOptions options) {
    boolean foreign = origin == CsvOrigin.FOREIGN;
    if (options.columns != null) {
      List<String> names = options.columns;
      ToLongFunction<CsvSample> fit =
          s -> s.rows().stream().filter(r -> r.width() == names.size()).count();
      CsvSample sample = Collections.max(samples, Comparator.comparingLong(fit));
      return new CsvDialect(
          origin,
          sample.separator(),
          skipped,
          false,
          false,
          widest(names.size(), sample.rows()),
          CsvSpellings.headings(names, sample, -1, foreign, shape, options),
          new CsvStrays(names, sample.rows(), options.raggedRows));
    }
    for (CsvSample sample : samples) {
      if (sample.rows().isEmpty() && sample.brokenLine() == 0) {
        return new CsvDialect(
            origin, sample.separator(), skipped, false, false, 0, List.of(), null);
      }
    }
    boolean search = foreign && options.skipLines == null;
    CsvHeader header = CsvHeader.find(samples, shape, options, search);
    CsvSample sample = header.sample();
    CsvRow row = header.row();
    int named = row.width();
    while (row.stripped(named - 1).isEmpty()
        && sample.below(header.index(), named - 1).findAny().isEmpty()) {
      named--;
    }
    List<String> given = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (int c = 0; c < named; c++) {
      boolean quoted = row.quoted().get(c);
      given.add(origin.restore(foreign ? row.stripped(c) : row.cells().get(c), quoted, options));
      names.add(given.get(c).isEmpty() ? nameOfUnnamed(c) : given.get(c));
    }
    List<Heading> headings;
    try {
      if (search && shape == null) {
        requireSharedName(names, options.firstHeadings);
      }
      headings = CsvSpellings.headings(names, sample, header.index(), foreign, shape, options);
    } catch (BadValue e) {
      throw e.on(row.line());
    }
    List<CsvRow> below = sample.below(header.index());
    return new CsvDialect(
        origin,
        sample.separator(),
        row.lastLine(),
        row.isPadded(),
        foreign && row.width() > 1 && row.quoted().cardinality() == row.width(),
        widest(row.width(), below),
        headings,
        foreign ? new CsvStrays(given, below, options.raggedRows) : null);
  }

  /** Where a file was cut into pieces, only the first has the header. */
  private static void requireSharedName(List<String> names, List<Heading> first) {
    List<String> keys = first.stream().map(heading -> RecordShape.key(heading.name)).toList();
    if (!keys.isEmpty()
        && names.stream().map(RecordShape::key).noneMatch(Set.copyOf(keys)::contains)) {
      throw new BadValue(
          "this row shares no name with the first file's header, so it may be data. Name the"
              + " columns with columns(...) or, if every file has a header, say where with"
              + " skipLines.");
    }
  }

  /**
   * A separator may close every row but the header. If only some rows have a cell too many, even an
   * empty one, a separator within their text may have moved their values.
   */
  private static int widest(int declared, List<CsvRow> rows) {
    boolean closed =
        !rows.isEmpty()
            && rows.stream().allMatch(row -> row.width() > declared && row.isBlankFrom(declared));
    return closed ? rows.get(0).width() : declared;
  }
}
