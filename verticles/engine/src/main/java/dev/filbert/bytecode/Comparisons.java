package dev.filbert.bytecode;

import dev.filbert.bytecode.Operand.Column;
import dev.filbert.bytecode.Operand.Sign;
import dev.filbert.bytecode.Operand.Truth;
import dev.filbert.column.Guard;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** Turns the ways in which Java compares a column with a constant into checks. */
final class Comparisons {
  /** In the order of the jumps from {@code IFEQ}, where each is next to its opposite. */
  static final List<String> RELATIONS = List.of("=", "!=", "<", ">=", ">", "<=");

  private static final int MOST_MEMBERS = 100;

  private Comparisons() {}

  /** What a method of the JDK gives for a column, or null if it is not a comparison. */
  static @Nullable Operand of(Invocation call, List<Operand> arguments) {
    Operand first = arguments.get(0);
    Operand last = arguments.get(arguments.size() - 1);
    Class<?> owner = call.owner();
    if (arguments.size() == 1 && first instanceof Column column) {
      return switch (call.name()) {
        case "isNull" -> owner == Objects.class ? isNull(column) : null;
        case "nonNull" -> owner == Objects.class ? isNull(column).not() : null;
        case "isPresent" -> owner == Optional.class ? isAbsent(column).not() : null;
        case "isEmpty" ->
            owner == Optional.class
                ? isAbsent(column)
                : owner == String.class ? equal(column, new Known(""), false) : null;
        case "signum" ->
            owner == BigDecimal.class ? sign(column, new Known(BigDecimal.ZERO), 0) : null;
        case "ordinal" -> column.type().isEnum() ? Operand.Cases.of(column) : null;
        case "getYear" -> owner == LocalDate.class ? new Operand.Year(column) : null;
        default -> null;
      };
    } else if (arguments.size() != 2) {
      return null;
    }
    boolean isValue = Types.isValue(owner);
    return switch (call.name()) {
      case "equals" -> equal(first, last, call.isStatic());
      case "compareTo", "compare" -> isValue ? ordered(first, last) : null;
      case "isBefore" -> isValue ? holds("<", ordered(first, last), new Known(0)) : null;
      case "isAfter" -> isValue ? holds(">", ordered(first, last), new Known(0)) : null;
      case "isEqual" -> isValue ? holds("=", ordered(first, last), new Known(0)) : null;
      case "startsWith" ->
          first instanceof Column column
                  && last instanceof Known known
                  && known.value() instanceof String prefix
                  && owner == String.class
              ? new Truth(Check.bound(column.name(), Check.STARTS_WITH, prefix), Guard.OPEN)
              : null;
      case "contains", "containsKey" ->
          first instanceof Known known && last instanceof Column column
              ? isAmong(column, known.value())
              : null;
      default -> null;
    };
  }

  /** The result of an instruction that compares two longs, floats or doubles. */
  static Operand sign(int opcode, Operand first, Operand second) {
    return sign(
        first,
        second,
        opcode == Opcodes.LCMP ? 0 : opcode == Opcodes.FCMPL || opcode == Opcodes.DCMPL ? -1 : 1);
  }

  /** Whether two ints stand in a relation. */
  static Truth holds(String relation, Operand first, Operand second) {
    if (first instanceof Known && !(second instanceof Known)) {
      return holds(mirror(relation), second, first);
    }
    Integer value = intOf(second);
    Integer other = intOf(first);
    if (value == null) {
      return Truth.EITHER;
    } else if (other != null) {
      return Truth.of(admits(relation, Integer.compare(other, value)));
    } else if (first instanceof Column column && column.type() == Boolean.class) {
      return holds(relation, equal(column, new Known(true), false), second);
    } else if (first instanceof Operand.Cases cases) {
      List<Guard> yes = new ArrayList<>();
      List<Guard> no = new ArrayList<>();
      Object[] constants = cases.column().type().getEnumConstants();
      for (int i = 0; i < constants.length; i++) {
        (admits(relation, Integer.compare(cases.numbers().get(i), value)) ? yes : no)
            .add(new Check(cases.column().name(), "=", constants[i]));
      }
      return new Truth(Guards.join(yes, false), Guards.join(no, false));
    } else if (first instanceof Truth truth) {
      boolean ifTrue = admits(relation, Integer.compare(1, value));
      boolean ifFalse = admits(relation, Integer.compare(0, value));
      return ifTrue == ifFalse ? Truth.of(ifTrue) : ifTrue ? truth : truth.not();
    }
    String opposite = RELATIONS.get(RELATIONS.indexOf(relation) ^ 1);
    return new Truth(check(relation, first, value), check(opposite, first, value));
  }

  static Truth isNull(Operand term) {
    if (term instanceof Known known) {
      return Truth.of(known.value() == null);
    }
    if (!(term instanceof Column column)) {
      return Truth.EITHER;
    }
    // An empty optional counts as null in an extent, but is not.
    Truth absent = isAbsent(column);
    return column.type().isAssignableFrom(Optional.class)
        ? new Truth(absent.yes(), Guard.OPEN)
        : absent;
  }

  /** Whether two references are the same. */
  static Truth same(Operand first, Operand second) {
    boolean hasEnum =
        (first instanceof Known left && left.value() instanceof Enum)
            || (second instanceof Known right && right.value() instanceof Enum);
    return hasEnum ? equal(first, second, true) : Truth.EITHER;
  }

  private static Truth isAbsent(Column column) {
    return new Truth(
        new Check(column.name(), Check.IS_NULL, null),
        new Check(column.name(), Check.IS_NOT_NULL, null));
  }

  private static Truth equal(Operand first, Operand second, boolean takesNull) {
    if (first instanceof Known && second instanceof Column) {
      return equal(second, first, true);
    }
    if (!(first instanceof Column column && second instanceof Known known)) {
      return Truth.EITHER;
    }
    Object value = known.value();
    if (value == null) {
      return isNull(column);
    } else if (!(value instanceof String || value instanceof Enum || Check.isOrdered(value))) {
      return Truth.EITHER;
    }
    // Values that bounds take for the same may differ in their class, scale or sign of zero.
    boolean isExact =
        column.type() == (value instanceof Enum<?> named ? named.getDeclaringClass() : known.type())
            && !(value instanceof BigDecimal || value instanceof Double || value instanceof Float);
    Guard differs = new Check(column.name(), "!=", value);
    differs = takesNull ? Guards.or(differs, isAbsent(column).yes()) : differs;
    return new Truth(new Check(column.name(), "=", value), isExact ? differs : Guard.OPEN);
  }

  private static Truth isAmong(Column column, @Nullable Object container) {
    if (container == null || !Containers.isPlain(container)) {
      return Truth.EITHER;
    }
    Collection<?> members =
        container instanceof Map<?, ?> map ? map.keySet() : (Collection<?>) container;
    if (members.size() > MOST_MEMBERS) {
      return Truth.EITHER;
    }
    List<Guard> yes = new ArrayList<>();
    List<Guard> no = new ArrayList<>();
    for (Object member : members) {
      Truth equal = equal(column, new Known(member), true);
      yes.add(equal.yes());
      no.add(equal.no());
    }
    // Sets iterate in another order in each JVM.
    yes.sort(Comparator.comparing(Guard::toString));
    no.sort(Comparator.comparing(Guard::toString));
    return new Truth(Guards.join(yes, false), Guards.all(no));
  }

  /** As {@code compareTo} has it, with NaN last and the negative zero before the positive. */
  private static Operand ordered(Operand first, Operand second) {
    if (!(sign(first, second, 0) instanceof Sign sign)) {
      return Operand.UNKNOWN;
    } else if (sign.constant() instanceof Double || sign.constant() instanceof Float) {
      return ((Number) sign.constant()).doubleValue() == 0
          ? Operand.UNKNOWN
          : sign(first, second, sign.order());
    }
    return sign;
  }

  private static Operand sign(Operand first, Operand second, int ofNaN) {
    boolean isSwapped = first instanceof Known;
    Object constant = (isSwapped ? first : second) instanceof Known known ? known.value() : null;
    return (isSwapped ? second : first) instanceof Column column
            && constant != null
            && Check.isOrdered(constant)
        ? new Sign(column, constant, isSwapped ? -1 : 1, ofNaN)
        : Operand.UNKNOWN;
  }

  private static Guard check(String relation, Operand term, int value) {
    if (term instanceof Column column) {
      return new Check(column.name(), relation, value);
    } else if (term instanceof Sign sign && value == 0) {
      return sign.ofNaN() != 0 && admits(relation, sign.ofNaN())
          ? Guard.OPEN
          : new Check(
              sign.column().name(),
              sign.order() < 0 ? mirror(relation) : relation,
              sign.constant());
    } else if (term instanceof Operand.Year year && Math.abs((long) value) < 10_000) {
      String name = year.date().name();
      LocalDate start = LocalDate.of(value, 1, 1);
      LocalDate next = start.plusYears(1);
      return switch (relation) {
        case "<", ">=" -> new Check(name, relation, start);
        case ">" -> new Check(name, ">=", next);
        case "<=" -> new Check(name, "<", next);
        case "=" -> Guards.and(check(">=", term, value), check("<=", term, value));
        default -> Guards.or(check("<", term, value), check(">", term, value));
      };
    }
    return Guard.OPEN;
  }

  static @Nullable Integer intOf(Operand term) {
    Object value = term instanceof Known known ? known.value() : null;
    if (value instanceof Boolean truth) {
      return truth ? 1 : 0;
    } else if (value instanceof Character letter) {
      return (int) letter;
    } else if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return ((Number) value).intValue();
    }
    return null;
  }

  private static boolean admits(String relation, int sign) {
    return relation.equals("!=")
        ? sign != 0
        : relation.contains(sign < 0 ? "<" : sign > 0 ? ">" : "=");
  }

  private static String mirror(String relation) {
    return relation.contains("<") ? relation.replace('<', '>') : relation.replace('>', '<');
  }
}
