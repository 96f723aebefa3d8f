package dev.filbert.cli.inspect;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Settles a source's decimal mark and date order by the columns that only one of them reads, and
 * then each field's kind. What stays ambiguous stays text.
 */
final class Spellings {
  private Spellings() {}

  static void settle(Survey survey) {
    List<Field> fields = survey.root.all().toList();
    int point = vote(fields, Kind::isNumber);
    int month = vote(fields, Kind::hasDate);
    boolean needsMark = false;
    boolean needsOrder = false;
    for (Field field : fields) {
      Kind one = field.pointMonth.kind();
      Kind other = field.commaDay.kind();
      boolean number = is(one, Kind::isNumber) || is(other, Kind::isNumber);
      int vote = number ? point : month;
      String ambiguous = one == Kind.STRING || other == Kind.STRING ? null : field.ambiguous;
      boolean depends = one != other || ambiguous != null;
      // As for the readers, 1.234 is a decimal unless something speaks against that.
      boolean decimal =
          number
              && ambiguous != null
              && !ambiguous.contains(",")
              && !field.whole
              && !survey.separators.contains(';');
      if (vote == 0 && depends && !decimal) {
        field.settle(Kind.STRING);
        survey.notes.add(
            "%s is ambiguous, so its column stays text. Settle it with %s."
                .formatted(
                    ambiguous == null
                        ? "The spelling of a " + (number ? "number" : "date")
                        : BadValue.show(ambiguous),
                    number
                        ? "decimalMark=. or decimalMark=,"
                        : "dateOrder=DAY_FIRST or dateOrder=MONTH_FIRST"));
      } else {
        field.settle(vote < 0 ? other : one);
        needsMark |= field.kind.isNumber() && (point < 0 || field.needsMark);
        needsOrder |= field.kind.hasDate() && depends;
      }
    }
    if (needsMark && !survey.options.has("decimalMark")) {
      survey.options.add("decimalMark", point < 0 ? "," : ".");
    }
    if (needsOrder) {
      survey.options.add("dateOrder", month < 0 ? "DAY_FIRST" : "MONTH_FIRST");
    }
  }

  /** Above 0 for the point or the month first, below for the comma or the day, 0 with no proof. */
  private static int vote(List<Field> fields, Predicate<Kind> family) {
    long first =
        fields.stream()
            .filter(f -> is(f.pointMonth.kind(), family) && f.commaDay.kind() == Kind.STRING)
            .count();
    long second =
        fields.stream()
            .filter(f -> is(f.commaDay.kind(), family) && f.pointMonth.kind() == Kind.STRING)
            .count();
    return second > first ? -1 : Long.signum(first);
  }

  private static boolean is(@Nullable Kind kind, Predicate<Kind> family) {
    return kind != null && family.test(kind);
  }
}
