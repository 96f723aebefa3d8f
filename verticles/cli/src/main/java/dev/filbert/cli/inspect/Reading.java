package dev.filbert.cli.inspect;

import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.Numbers;
import dev.filbert.formats.row.Spelling;
import dev.filbert.formats.row.ValueType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The narrowest kind that holds all of a column's values so far, under one spelling. */
final class Reading {
  private static final List<ValueType> TYPES =
      List.of(
              Kind.LONG,
              Kind.DOUBLE,
              Kind.DECIMAL,
              Kind.BOOLEAN,
              Kind.DATE,
              Kind.DATE_TIME,
              Kind.INSTANT,
              Kind.TIME,
              Kind.UUID)
          .stream()
          .map(kind -> ValueType.of(kind.javaClass))
          .toList();
  private static final ValueType EXACT = ValueType.of(BigDecimal.class);

  /** Postal codes, account numbers and telephone numbers, which a number would change. */
  private static final Pattern CODE = Pattern.compile("[+-]?0\\d.*|\\+[\\d ]{7,}");

  /** A double keeps any number of so many digits. */
  private static final int SAFE_DIGITS = 15;

  /** The value that made text of what had had a type. */
  @Nullable String misfit;

  private @Nullable Kind widest;
  private ValueType last = TYPES.get(0);
  private boolean beyondDouble;
  private boolean notFinite;

  /** Null while every value is missing. */
  @Nullable Kind kind() {
    Kind kind = widest == Kind.DOUBLE && beyondDouble ? Kind.DECIMAL : widest;
    return kind == Kind.DECIMAL && notFinite ? Kind.STRING : kind;
  }

  /** Takes in a value, and gives what it was read as. */
  Object add(String text, Spelling spelling) {
    if (widest == Kind.STRING || widest == Kind.ANY) {
      return text;
    }
    Object value = parse(text, last, spelling);
    for (int i = 0; value == null && i < TYPES.size(); i++) {
      last = TYPES.get(i);
      value = parse(text, last, spelling);
    }
    if (value instanceof Number number) {
      double near = number.doubleValue();
      if (value instanceof Double && !Double.isFinite(near)) {
        notFinite = true;
      } else if (text.length() > SAFE_DIGITS
          || !(value instanceof Long || Math.abs(near) > 1e-300)) {
        beyondDouble |=
            !(parse(text, EXACT, spelling) instanceof BigDecimal exact
                && Double.isFinite(near)
                && isSpellingOf(near, exact));
      }
    }
    boolean typed = widest != null;
    widen(value == null ? Kind.STRING : last.kind());
    misfit = typed && widest == Kind.STRING ? text : null;
    return value == null ? text : value;
  }

  /** Programs print a double with its fewest digits, or rounded to 17 or so. */
  private static boolean isSpellingOf(double near, BigDecimal exact) {
    return BigDecimal.valueOf(near).compareTo(exact) == 0
        || (exact.scale() > 0
            && new BigDecimal(near).round(new MathContext(exact.precision())).compareTo(exact)
                == 0);
  }

  /** Takes in a column of a declared kind, whose values are not seen. */
  void declare(Kind kind) {
    beyondDouble |= kind == Kind.LONG || kind == Kind.BIG_INTEGER;
    boolean converts = widest == null || widest == kind || !(widest.hasDate() && kind.hasDate());
    widen(converts ? kind : Kind.STRING);
  }

  private void widen(Kind kind) {
    if (widest == null || widest == kind) {
      widest = kind;
    } else if (widest.isNested() || kind.isNested()) {
      widest = Kind.ANY;
    } else if (isPair(kind, Kind.DATE, Kind.DATE_TIME)) {
      widest = Kind.DATE_TIME;
    } else if (isPair(kind, Kind.STRING, Kind.BYTES)) {
      widest = Kind.BYTES;
    } else if (widest.isNumber() && kind.isNumber()) {
      Kind wider = kind.compareTo(widest) > 0 ? kind : widest;
      widest = wider == Kind.FLOAT ? Kind.DOUBLE : wider;
    } else {
      widest = Kind.STRING;
    }
  }

  private boolean isPair(Kind kind, Kind one, Kind other) {
    return (widest == one && kind == other) || (widest == other && kind == one);
  }

  /** A reader takes more than shows a type: 12.0 as a whole number, or F as false. */
  private static @Nullable Object parse(String text, ValueType type, Spelling spelling) {
    boolean code = "0+-".indexOf(text.charAt(0)) >= 0 && CODE.matcher(text).matches();
    boolean shows =
        switch (type.kind()) {
          case LONG ->
              !code
                  && text.indexOf(spelling.mark() == Numbers.Mark.COMMA ? ',' : '.') < 0
                  && text.indexOf('e') < 0
                  && text.indexOf('E') < 0;
          case DOUBLE, DECIMAL -> !code;
          case BOOLEAN -> text.length() > "yes".length();
          case DATE -> text.indexOf(':') < 0 && !text.matches("0\\d+");
          case DATE_TIME, INSTANT -> text.indexOf(':') >= 0;
          default -> true;
        };
    try {
      return shows ? spelling.parse(text, type) : null;
    } catch (BadValue e) {
      return null;
    }
  }
}
