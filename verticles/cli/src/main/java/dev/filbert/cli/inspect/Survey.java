package dev.filbert.cli.inspect;

import dev.filbert.Source;
import dev.filbert.formats.csv.CsvDialect;
import dev.filbert.formats.csv.CsvOptions;
import dev.filbert.formats.csv.CsvSplit;
import dev.filbert.formats.json.JsonOptions;
import dev.filbert.formats.json.JsonSplit;
import dev.filbert.formats.parquet.ParquetSchema;
import dev.filbert.formats.parquet.TableColumn;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.ReadOptions;
import dev.filbert.io.FileSlice;
import dev.filbert.io.InputFile;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** One pass over all rows of CSV or JSON, or over all footers of Parquet, in bounded memory. */
final class Survey {
  /** The options that the CSV reader asks for by name, and that need no knowledge of the data. */
  private static final List<String> REMEDIES =
      List.of("skipTotals", "skipSubtotals", "skipRepeatedHeaders", "skipNotes", "raggedRows");

  final Format format;
  final List<String> notes = new ArrayList<>();
  final Set<Character> separators = new LinkedHashSet<>();
  final SourceOptions options;
  Field root;
  long rows;

  private final List<InputFile> files;

  Survey(Format format, List<InputFile> files, SourceOptions options) {
    this.format = format;
    this.files = files;
    this.options = options;
    this.root = new Field(options.inEffect());
  }

  /** Where the CSV reader stops and names a plain remedy, starts again with it, and notes that. */
  void passWithRemedies() throws IOException {
    while (true) {
      int before = options.calls.size();
      try {
        pass();
        return;
      } catch (IOException | RuntimeException e) {
        String problem = String.valueOf(e.getMessage());
        if (format == Format.CSV) {
          remedy(problem);
        }
        if (options.calls.size() == before) {
          throw e;
        }
        notes.add(
            "%s. Hence %s."
                .formatted(
                    problem.replaceFirst("(?s)\\. [A-Z].*", ""),
                    String.join("", options.calls.subList(before, options.calls.size()))
                        .replaceAll("\\(\".*?\"\\)", "(...)")
                        .substring(1)));
      }
    }
  }

  private void remedy(String problem) throws IOException {
    for (String name : REMEDIES) {
      if (problem.contains(" " + name + "()") && !options.has(name)) {
        options.add(name);
        return;
      }
    }
    if (problem.contains(" escape('") && !options.has("escape")) {
      options.add("escape", "\\");
    } else if (problem.contains("or data. If it is the header, say so with skipLines(0)")) {
      int width =
          sharedDialect(options.inEffect().with(copy -> ((CsvOptions) copy).skipLines = 0), false)
              .names()
              .size();
      options.add(
          "columns",
          IntStream.range(0, width).mapToObj(CsvDialect::nameOfUnnamed).toArray(String[]::new));
    } else if (problem.contains("more than one column is named") && !options.has("columns")) {
      CsvDialect dialect = sharedDialect(options.inEffect(), true);
      options.add("separator", String.valueOf(dialect.separator()));
      options.add("skipLines", String.valueOf(dialect.headLines()));
      options.add(
          "columns", dialect.keys().subList(0, dialect.names().size()).toArray(String[]::new));
      if (dialect.padded()) {
        options.add("trim");
      }
    }
  }

  /** Columns that are named by their place must lie alike in all files. */
  private CsvDialect sharedDialect(ReadOptions csv, boolean hasHeader) throws IOException {
    CsvDialect shared = null;
    for (InputFile file : files) {
      CsvDialect own = CsvDialect.of(file, null, (CsvOptions) csv);
      if (shared == null || shared.names().isEmpty()) {
        shared = own;
      } else if (!own.names().isEmpty()
          && (hasHeader
              ? !own.names().equals(shared.names()) || own.headLines() != shared.headLines()
              : own.width() != shared.width())) {
        throw new IOException(
            file
                + " starts unlike the first file, and their columns lack names of their own."
                + " Inspect them one by one.");
      }
    }
    return Objects.requireNonNull(shared);
  }

  void pass() throws IOException {
    ReadOptions read = options.inEffect();
    root = new Field(read);
    rows = 0;
    if (read instanceof CsvOptions csv) {
      read = CsvSplit.among(files, null, csv);
    }
    try {
      for (InputFile file : files) {
        if (read instanceof CsvOptions csv) {
          addCsv(file, csv);
        } else if (read instanceof JsonOptions json) {
          addJson(file, json);
        } else {
          ParquetSchema schema = ParquetSchema.of(file);
          List<Field> fields =
              addFile(file, schema.columns().stream().map(TableColumn::name).toList());
          for (int c = 0; c < fields.size(); c++) {
            fields.get(c).addDeclared(schema.columns().get(c));
          }
          count(schema.rows());
        }
      }
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  private void addCsv(InputFile file, CsvOptions csv) throws IOException {
    CsvDialect dialect = CsvDialect.of(file, null, csv);
    List<String> names = dialect.names();
    List<Field> fields = names.isEmpty() ? List.of() : addFile(file, names);
    if (!names.isEmpty()) {
      separators.add(dialect.separator());
    }
    var split = new CsvSplit<Map<String, String>>(FileSlice.whole(file), 0, dialect, null, csv);
    try (Source.Records<Map<String, String>> records = split.open()) {
      for (; records.hasNext(); count(1)) {
        Map<String, String> row = records.next();
        for (int c = 0; c < fields.size(); c++) {
          fields.get(c).addText(row.get(names.get(c)));
        }
      }
    }
  }

  private void addJson(InputFile file, JsonOptions json) throws IOException {
    var folders = file.folderValues();
    JsonSplit.forEachRow(
        file,
        json,
        row -> {
          root.addJson(row);
          folders.forEach(
              (name, value) -> {
                if (!row.names().contains(name)) {
                  root.member(name).addFolder(value);
                }
              });
          count(1);
        });
  }

  /** Gives the fields of a file's columns. Its folders fill what it lacks. */
  private List<Field> addFile(InputFile file, List<String> names) throws IOException {
    root.groups++;
    Set<String> all = new LinkedHashSet<>();
    for (String name : names) {
      if (!all.add(name)) {
        throw new BadValue("more than one column is named " + BadValue.show(name)).failing(file);
      }
    }
    var folders = file.folderValues();
    folders
        .keySet()
        .removeIf(folder -> names.stream().anyMatch(name -> Field.resemble(name, folder)));
    all.addAll(folders.keySet());
    List<Field> fields =
        names.stream().map(name -> root.member(root.knownName(name, all))).toList();
    folders.forEach((name, value) -> root.member(root.knownName(name, all)).addFolder(value));
    return fields;
  }

  void count(long more) {
    rows += more;
    if (Thread.currentThread().isInterrupted()) {
      throw new UncheckedIOException(new InterruptedIOException());
    }
  }
}
