package dev.filbert.examples;

import static dev.filbert.Parameter.Type.INTEGER;
import static dev.filbert.Parameter.Type.STRING;

import dev.filbert.Pair;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.formats.BadRowException;
import dev.filbert.formats.Csv;
import dev.filbert.formats.CsvSource;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/** Counts a CSV file's rows by one column, and sums another exactly. */
public final class GroupBy implements Program {
  /** The rows that share a key. Those without a number count as {@code missing}. */
  public record Group(long rows, long missing, BigDecimal sum) {
    static Group of(Optional<BigDecimal> value) {
      return new Group(1, value.isEmpty() ? 1 : 0, value.orElse(BigDecimal.ZERO));
    }

    Group plus(Group other) {
      return new Group(rows + other.rows, missing + other.missing, sum.add(other.sum));
    }
  }

  // Not Optional, which would let a mistyped column name pass as a column without values.
  private record Row(String key, BigDecimal value) {}

  @Override
  public String name() {
    return "groupby";
  }

  @Override
  public String description() {
    return "Groups CSV rows by one column, and sums another.";
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.required("input", STRING, "a CSV file, a folder or a glob"),
        Parameter.required("by", STRING, "the column to group by"),
        Parameter.required("sum", STRING, "the column to sum"),
        Parameter.optional("decimalMark", STRING, "'.' or ',', where numbers are ambiguous", ""),
        Parameter.optional("totals", STRING, "'skip' or 'keep' a last row of totals", ""),
        Parameter.optional("subtotals", STRING, "'skip' or 'keep' totals within the table", ""),
        Parameter.optional("notes", STRING, "'skip' or 'keep' comments and footnotes", ""),
        Parameter.optional("repeatedHeaders", STRING, "'skip' or 'keep' copies of the header", ""),
        Parameter.optional("skipLines", INTEGER, "the lines above the header; -1 finds it", -1)
            .between(-1, Integer.MAX_VALUE),
        Parameter.optional("charset", STRING, "the charset of the files", "UTF-8"));
  }

  @Override
  public Future<List<Pair<String, Group>>> execute(Run run, JsonObject args) {
    CsvSource<Row> rows =
        Csv.source(args.getString("input"), Row.class)
            .bind("key", args.getString("by"))
            .bind("value", args.getString("sum"))
            .charset(WordCount.charset(args.getString("charset")))
            .trim();
    return run.read(settle(rows, args))
        .mapToPair(
            row ->
                Pair.of(
                    Objects.toString(row.key(), ""), Group.of(Optional.ofNullable(row.value()))))
        .reduceByKey(Group::plus)
        .sortByKey()
        .collect()
        .recover(failure -> Future.failedFuture(inTermsOfArguments(failure)));
  }

  /** A bad row's remedy names a Java method, which someone at a command line cannot call. */
  private static Throwable inTermsOfArguments(Throwable failure) {
    Throwable cause = failure.getCause();
    if (!(cause instanceof BadRowException
        || cause instanceof IOException
        || cause instanceof UncheckedIOException)) {
      return failure;
    }
    String message =
        String.valueOf(cause.getMessage())
            .replaceAll("(skip|keep)Totals\\(\\)", "totals=$1")
            .replaceAll("(skip|keep)Subtotals\\(\\)", "subtotals=$1")
            .replaceAll("(skip|keep)Notes\\(\\)", "notes=$1")
            .replaceAll("(skip|keep)RepeatedHeaders\\(\\)", "repeatedHeaders=$1")
            .replaceAll("skipLines\\((\\d+)\\)", "skipLines=$1")
            .replaceAll("decimalMark\\('(.)'\\)", "'decimalMark=$1'");
    return message.equals(cause.getMessage()) ? failure : new IllegalArgumentException(message);
  }

  private static CsvSource<Row> settle(CsvSource<Row> rows, JsonObject args) {
    String mark = args.getString("decimalMark");
    int lines = args.getInteger("skipLines");
    rows = mark.isEmpty() ? rows : rows.decimalMark(mark.charAt(0));
    rows = lines < 0 ? rows : rows.skipLines(lines);
    rows = choose(args, "totals", rows, rows::skipTotals, rows::keepTotals);
    rows = choose(args, "subtotals", rows, rows::skipSubtotals, rows::keepSubtotals);
    rows = choose(args, "notes", rows, rows::skipNotes, rows::keepNotes);
    return choose(
        args, "repeatedHeaders", rows, rows::skipRepeatedHeaders, rows::keepRepeatedHeaders);
  }

  private static <S> S choose(
      JsonObject args, String name, S unsaid, Supplier<S> skip, Supplier<S> keep) {
    return switch (args.getString(name)) {
      case "" -> unsaid;
      case "skip" -> skip.get();
      case "keep" -> keep.get();
      default -> throw new IllegalArgumentException(name + " must be 'skip' or 'keep'");
    };
  }
}
