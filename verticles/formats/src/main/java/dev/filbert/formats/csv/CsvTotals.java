package dev.filbert.formats.csv;

import static dev.filbert.formats.row.Bytes.ONES;
import static dev.filbert.formats.row.Bytes.word;

import dev.filbert.formats.csv.CsvStrays.Stray;
import dev.filbert.formats.row.Bytes;
import dev.filbert.formats.row.Numbers;
import dev.filbert.formats.row.Spelling;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The signs that a row holds totals: its label, and how its numbers compare with the file's first
 * rows. Those are the same for every split, so the verdict is too.
 */
final class CsvTotals {
  private static final int MAX_LABEL = 60;

  private static final Pattern TOTAL =
      Pattern.compile(
          "(?iu)(?:(?:grand|sub|overall)[ -]?)?(?:totals?|totale|totaal|totalt|sum|summe|summa|suma"
              + "|somme|gesamt(?:summe|ergebnis)?|total général|average|итого|合計|合计|总计|總計|합계)"
              + " *(?:\\(.*\\))?[ :]*");
  private static final Pattern VAGUE = Pattern.compile("(?i)all|overall|sum of .*");
  private static final Pattern HAS_TOTAL = Pattern.compile("(?i)\\b(?:sub)?totals?\\b");
  private static final Pattern AMOUNT = Pattern.compile("\\P{L}*+|.{0,4}\\d.*");

  private final Map<Integer, Sum> overall = new HashMap<>();
  private final Map<Integer, Sum> section = new HashMap<>();
  private final Map<Integer, Sum> ordinary = new HashMap<>();
  private final Suspects hinted = new Suspects();
  private final Suspects unlabelled = new Suspects();
  private final Suspects labelled = new Suspects();
  private final Set<String> labelsOfSums = new HashSet<>();
  private long lastLine;

  /** The lines of the first rows that have one sign of totals, by whether they add up. */
  private record Suspects(Set<Long> sums, Set<Long> others) {
    Suspects() {
      this(new HashSet<>(), new HashSet<>());
    }
  }

  CsvTotals(List<CsvRow> firstRows) {
    for (CsvRow row : firstRows) {
      lastLine = row.line();
      int hint = hintIn(row);
      boolean suspect = hint >= 0 || isUnlabelled(row);
      // A plain label says nothing about what a mere hint means in this file.
      boolean plain = hint == row.firstFilled() && isLabel(row.stripped(hint));
      Suspects alike = hint < 0 ? unlabelled : plain ? labelled : hinted;
      Map<Integer, BigDecimal> amounts = numbers(row, Math.max(hint + 1, 1));
      // Once a file is known to have subtotals, a group may be a single row.
      int terms = alike.sums.isEmpty() && !plain ? 2 : 1;
      if (suspect && (areSums(amounts, overall, 2) || areSums(amounts, section, terms))) {
        alike.sums.add(row.line());
        labelsOfSums.add(row.stripped(row.firstFilled()));
        section.clear();
      } else if (suspect) {
        alike.others.add(row.line());
        add(amounts, List.of(overall, section));
      } else {
        add(amounts, List.of(overall, section, ordinary));
      }
    }
  }

  /** What a row with a hint in this column, or with no label, may be other than data. */
  @Nullable Stray judge(CsvRow row, int hint, CsvStrays.Rest rest) throws IOException {
    Suspects alike = hint < 0 ? unlabelled : hinted;
    boolean usual = alike.others.size() > (alike.others.contains(row.line()) ? 1 : 0);
    boolean proven = !alike.sums.isEmpty();
    if (hint < 0 && ((usual && !proven) || !isUnlabelled(row))) {
      return null;
    }
    Map<Integer, BigDecimal> amounts = numbers(row, Math.max(hint + 1, 1));
    boolean footer = rest.isFooter();
    // Below the first rows, sums are out of reach, but they cannot be less than their start.
    if (alike.sums.contains(row.line())
        || (row.line() > lastLine && (proven ? !usual : all(amounts, section, Sum::mayGrowTo)))) {
      return footer ? Stray.TOTALS : Stray.SUBTOTALS;
    } else if (footer
        && (hint >= 0 || (!usual && row.line() > 3))
        && !all(amounts, ordinary, Sum::hasTermAsLargeAs)) {
      return Stray.TOTALS;
    }
    return proven || (footer && hint >= 0) ? Stray.DOUBT : null;
  }

  /** Whether {@link #judge} is sure to pass a row that has neither a first cell nor a hint. */
  boolean passesWithoutLabel(CsvCells cells) {
    return (unlabelled.others.size() > 1 && unlabelled.sums.isEmpty())
        || IntStream.range(1, cells.width).anyMatch(c -> !mayBeAmount(cells.text(c).strip()));
  }

  /** Within the table, {@code Total} may be a name, so it must add up as well. */
  boolean isSubtotal(CsvRow row, String label) {
    return label.regionMatches(true, 0, "sub", 0, 3)
        || (row.line() > lastLine
            ? labelsOfSums.contains(label)
            : labelled.sums.contains(row.line()));
  }

  /** Whether the text says nothing but "total". */
  static boolean isLabel(String text) {
    return mayBeLabel(text) && TOTAL.matcher(text).matches();
  }

  /** Every row comes here, and few start as one of the words for totals does. */
  private static boolean mayBeLabel(String text) {
    if (text.length() < 2 || text.length() > MAX_LABEL) {
      return false;
    }
    int second = text.charAt(1) | ' ';
    int third = text.length() > 2 ? text.charAt(2) | ' ' : 0;
    return switch (text.charAt(0) | ' ') {
      case 't' -> second == 'o' && third == 't';
      case 's' -> (second == 'u' || second == 'o') && (third == 'm' || third == 'b');
      case 'g' -> (second == 'r' && third == 'a') || (second == 'e' && third == 's');
      case 'a', 'o' -> (second == 'v' && third == 'e') || (second == 'l' && third == 'l');
      default -> text.charAt(0) >= '\u0400';
    };
  }

  /** The column whose text may announce totals, as in {@code North,Total sales,7}, or -1. */
  static int hintIn(CsvRow row) {
    int first = row.firstFilled();
    for (int c = first; c < row.width() - 1; c++) {
      String text = row.cells().get(c);
      boolean hint = mentionsTotal(text) || (c == first && announces(text.strip()));
      if (hint && hasOnlyAmounts(row, c + 1)) {
        return c;
      }
    }
    return -1;
  }

  static boolean announces(String label) {
    return mayBeLabel(label) && (VAGUE.matcher(label).matches() || isLabel(label));
  }

  /** Whether {@code otal}, in any case, may stand before the last cell. Every row comes here. */
  static boolean mayMentionTotal(CsvCells cells) {
    byte[] bytes = cells.bytes;
    long found = 0;
    for (int i = cells.starts[0], end = cells.starts[cells.width - 1]; i < end; i += Long.BYTES) {
      long differences =
          (word(bytes, i) ^ (ONES * 'o'))
              | (word(bytes, i + 1) ^ (ONES * 't'))
              | (word(bytes, i + 2) ^ (ONES * 'a'))
              | (word(bytes, i + 3) ^ (ONES * 'l'));
      found |= Bytes.matches(differences | (ONES * ' '), ONES * ' ');
    }
    return found != 0;
  }

  private static boolean mentionsTotal(String text) {
    return text.length() >= "total".length()
        && text.length() <= MAX_LABEL
        && (text.indexOf('l') > 0
            ? text.contains("otal")
            : text.indexOf('L') > 0 && text.contains("OTAL"))
        && HAS_TOTAL.matcher(text).find();
  }

  private static boolean hasOnlyAmounts(CsvRow row, int from) {
    boolean digits = false;
    for (int c = from; c < row.width(); c++) {
      String cell = row.stripped(c);
      if (!mayBeAmount(cell)) {
        return false;
      }
      digits |= cell.chars().anyMatch(Character::isDigit);
    }
    return digits;
  }

  private static boolean mayBeAmount(String cell) {
    return AMOUNT.matcher(cell).matches() || Spelling.isMissing(cell);
  }

  /** With a label in any words, it takes more to rule out chance, as in 10, 20, 30. */
  static boolean lastAddsUp(List<CsvRow> rows) {
    int last = rows.size() - 1;
    if (last < 3 || !hasOnlyAmounts(rows.get(last), 1)) {
      return false;
    }
    Map<Integer, BigDecimal> amounts = numbers(rows.get(last), 1);
    return amounts.values().stream().anyMatch(amount -> Math.abs(amount.doubleValue()) > 10)
        && amounts.entrySet().stream()
            .allMatch(a -> addsUp(rows.subList(0, last), a.getKey(), a.getValue()));
  }

  private static boolean addsUp(List<CsvRow> rows, int column, BigDecimal amount) {
    return rows.stream()
        .flatMap(row -> Numbers.likelyValue(row.stripped(column)).stream())
        .map(Sum::new)
        .reduce(Sum::plus)
        .filter(sum -> sum.isShownBy(amount, 3))
        .isPresent();
  }

  private static boolean isUnlabelled(CsvRow row) {
    return row.firstFilled() > 0 && hasOnlyAmounts(row, 1);
  }

  private static void add(Map<Integer, BigDecimal> amounts, List<Map<Integer, Sum>> ledgers) {
    ledgers.forEach(
        sums -> amounts.forEach((c, number) -> sums.merge(c, new Sum(number), Sum::plus)));
  }

  private static Map<Integer, BigDecimal> numbers(CsvRow row, int from) {
    Map<Integer, BigDecimal> numbers = new HashMap<>();
    for (int c = from; c < row.width(); c++) {
      int column = c;
      Numbers.likelyValue(row.stripped(c)).ifPresent(number -> numbers.put(column, number));
    }
    return numbers;
  }

  private static boolean areSums(
      Map<Integer, BigDecimal> amounts, Map<Integer, Sum> above, int terms) {
    return all(amounts, above, (sum, amount) -> sum.isShownBy(amount, terms));
  }

  private static boolean all(
      Map<Integer, BigDecimal> amounts, Map<Integer, Sum> sums, BiPredicate<Sum, BigDecimal> test) {
    return !amounts.isEmpty()
        && amounts.keySet().stream()
            .allMatch(c -> sums.containsKey(c) && test.test(sums.get(c), amounts.get(c)));
  }

  private record Sum(BigDecimal value, int terms, BigDecimal least, BigDecimal most) {
    Sum(BigDecimal term) {
      this(term, 1, term, term);
    }

    Sum plus(Sum other) {
      return new Sum(
          value.add(other.value),
          terms + other.terms,
          least.min(other.least),
          most.max(other.most));
    }

    /** Among the smallest numbers, as in 1, 2, 3, a match is chance. */
    boolean isShownBy(BigDecimal number, int minTerms) {
      return terms >= minTerms && value.compareTo(number) == 0 && Math.abs(value.doubleValue()) > 3;
    }

    boolean mayGrowTo(BigDecimal number) {
      return least.signum() >= 0 && value.signum() > 0 && number.compareTo(value) >= 0;
    }

    /** Then the number is too small for a sum. */
    boolean hasTermAsLargeAs(BigDecimal number) {
      return least.signum() >= 0 && number.compareTo(most) <= 0;
    }
  }
}
