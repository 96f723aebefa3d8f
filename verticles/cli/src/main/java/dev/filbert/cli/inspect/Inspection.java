package dev.filbert.cli.inspect;

import dev.filbert.delta.table.DataFile;
import dev.filbert.delta.table.Table;
import dev.filbert.delta.table.Version;
import dev.filbert.formats.BadRowException;
import dev.filbert.formats.parquet.ParquetSchema;
import dev.filbert.formats.parquet.TableFile;
import dev.filbert.io.FileSlice;
import dev.filbert.io.FileSource;
import dev.filbert.io.FileSystems;
import dev.filbert.io.InputFile;
import dev.filbert.io.LineReader;
import dev.filbert.io.TextFiles;
import dev.filbert.io.fs.FileSystem;
import dev.filbert.text.Printable;
import dev.filbert.text.TextTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The report of {@code filbert inspect}, which ends with the code that reads the data. */
public final class Inspection {
  private static final String HOW_TO_GIVE =
      "\n"
          + "To give an option, put it after the path, as in charset=ISO-8859-1, skipLines=2 or"
          + " noQuotes.";

  private final String path;
  private final List<String> words;
  private final List<InputFile> files = new ArrayList<>();
  private final Map<String, Set<@Nullable String>> partitions = new LinkedHashMap<>();

  private Inspection(String path, List<String> words) {
    this.path = path;
    this.words = new ArrayList<>(words);
  }

  /** Describes a path, which the options of its source may follow. The text is safe to print. */
  public static String of(List<String> operands) throws Exception {
    if (operands.isEmpty()) {
      throw new IllegalArgumentException("Name a file, a folder or a glob: filbert inspect PATH");
    }
    var inspection = new Inspection(operands.get(0), operands.subList(1, operands.size()));
    try {
      return inspection.describe();
    } catch (IOException | UncheckedIOException | BadRowException e) {
      String problem = String.valueOf(e.getMessage());
      boolean namesOption = problem.matches("(?s).*( \\w+\\(|charset| skipLines).*");
      throw new IOException(problem + (namesOption ? HOW_TO_GIVE : ""), e);
    }
  }

  /** Finds the files that every source would. */
  private void list(boolean refusesTables) throws IOException {
    new FileSource<Void>(path) {
      @Override
      protected boolean refusesTables() {
        return refusesTables;
      }

      @Override
      protected boolean isSplittable(InputFile file) {
        return false;
      }

      @Override
      protected List<Split<Void>> splits(List<FileSlice> slices) {
        files.add(slices.get(0).file());
        return List.of(
            () -> {
              throw new UnsupportedOperationException();
            });
      }
    }.split(1);
    files.forEach(file -> file.folderValues().forEach(this::addPartition));
  }

  private void addPartition(String name, @Nullable String value) {
    partitions.computeIfAbsent(name, absent -> new HashSet<>()).add(value);
  }

  private String describe() throws Exception {
    String named = take("format");
    Format format = named == null ? null : Format.named(named);
    FileSystem system = FileSystems.of(path);
    if (format == Format.DELTA
        || (format == null
            && system.find(system.locate(path).replaceFirst("/?$", "/_delta_log")) != null)) {
      return describeDelta();
    }
    list(format == null || format == Format.PARQUET);
    format = format == null ? Format.of(files) : format;
    if (format == null && words.stream().allMatch(word -> word.startsWith("charset="))) {
      // With nothing to say that it is a table, it is one only if it reads as one without help.
      var java = new JavaText();
      Survey survey = survey(Format.CSV, java);
      try {
        survey.pass();
      } catch (IOException | BadRowException e) {
        return describeText();
      }
      boolean table = survey.root.members.size() > partitions.size() + 1 && survey.rows > 0;
      return table ? describeTable(survey, java, separators(survey, java)) : describeText();
    } else if (format == Format.TEXT) {
      return describeText();
    }
    var java = new JavaText();
    Survey survey = survey(format == null ? Format.CSV : format, java);
    survey.passWithRemedies();
    return describeTable(survey, java, separators(survey, java));
  }

  private String describeDelta() throws Exception {
    var java = new JavaText();
    Survey survey = survey(Format.DELTA, java);
    String number = take("version");
    Version version = Table.at(path).version(number == null ? null : Long.valueOf(number));
    version.requireReadable();
    survey.root.addDeclared(version.schema());
    for (DataFile file : version.files()) {
      TableFile logged = file.logged();
      files.add(file.input());
      survey.count(
          ParquetSchema.of(file.input()).rows()
              - (logged.deletions() == null ? 0 : logged.deletions().rows()));
      version.schema().children().stream()
          .filter(column -> logged.partition().containsKey(column.stored()))
          .forEach(column -> addPartition(column.name(), logged.partition().get(column.stored())));
    }
    return describeTable(survey, java, ", version " + version.number());
  }

  private Survey survey(Format format, JavaText java) {
    var options = new SourceOptions(format.source(path), java);
    words.forEach(options::add);
    return new Survey(format, files, options);
  }

  /** Removes an option from the words, and gives its value. */
  private @Nullable String take(String name) {
    String word = words.stream().filter(w -> w.startsWith(name + "=")).findFirst().orElse(null);
    words.remove(word);
    return word == null ? null : word.substring(name.length() + 1);
  }

  private String describeTable(Survey survey, JavaText java, String detail) throws Exception {
    Spellings.settle(survey);
    var record = new RecordText(survey, java);
    if (record.exact && survey.format == Format.JSON && !survey.options.has("exactNames")) {
      survey.options.add("exactNames");
    }
    String source =
        "%s.source(%s, Row.class)%s"
            .formatted(
                java.type(survey.format.reader()),
                java.expression(path),
                String.join("", survey.options.calls));
    String records = String.join("\n", record.declarations);
    return facts(survey.format.title + detail, survey.rows)
        + section("Columns", record.columns.toString())
        + section("First rows", FirstRows.of(java.imports(), records, source))
        + section(
            "Notes",
            survey.notes.stream()
                .distinct()
                .map(note -> Printable.line(note) + "\n")
                .collect(Collectors.joining()))
        + "\n%s\n%s\nvar rows = run.read(%s);\n".formatted(java.imports(), records, source);
  }

  private String describeText() throws Exception {
    String named = take("charset");
    if (!words.isEmpty()) {
      throw new IllegalArgumentException(
          "Text has no option but charset, so not '" + words.get(0) + "'.");
    } else if (named != null && !Charset.isSupported(named)) {
      throw new IllegalArgumentException("'" + named + "' is no value for charset.");
    }
    Charset charset = named == null ? StandardCharsets.UTF_8 : Charset.forName(named);
    long count = 0;
    for (InputFile file : files) {
      try (var lines = new LineReader(FileSlice.whole(file), charset)) {
        for (; lines.hasNext() && !Thread.currentThread().isInterrupted(); count++) {
          lines.next();
        }
      }
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    var java = new JavaText();
    String arguments =
        java.expression(path) + (named == null ? "" : ", " + java.expression(charset));
    return facts(Format.TEXT.title, count)
        + section("First rows", FirstRows.of(TextFiles.lines(path, charset)))
        + (named == null ? "" : "\n" + java.imports())
        + "\nvar rows = run.textFile(%s);\n".formatted(arguments);
  }

  private String facts(String format, long rows) {
    var facts = new TextTable("");
    facts.add("Format", format);
    facts.add("Files", String.format(Locale.ROOT, "%,d", files.size()));
    facts.add(
        "Size",
        String.format(Locale.ROOT, "%,d bytes", files.stream().mapToLong(InputFile::size).sum()));
    facts.add("Rows", String.format(Locale.ROOT, "%,d", rows));
    List<String> counts = new ArrayList<>();
    partitions.forEach(
        (name, values) ->
            counts.add(
                name + " (" + values.size() + (values.size() == 1 ? " value)" : " values)")));
    facts.add("Partitions", counts.isEmpty() ? "none" : String.join(", ", counts));
    return facts.toString();
  }

  private static String separators(Survey survey, JavaText java) {
    String all =
        survey.separators.stream().map(java::expression).collect(Collectors.joining(" or "));
    return all.isEmpty() ? "" : ", separated by " + all;
  }

  private static String section(String title, String lines) {
    return lines.isEmpty() ? "" : "\n" + title + "\n" + lines.indent(2);
  }
}
