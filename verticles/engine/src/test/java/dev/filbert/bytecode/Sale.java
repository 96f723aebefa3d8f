package dev.filbert.bytecode;

import dev.filbert.column.Part;
import dev.filbert.column.Use;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;

/** A row with a component of each kind that needs care. */
record Sale(
    long id,
    int count,
    double price,
    float weight,
    boolean paid,
    String city,
    LocalDate day,
    BigDecimal fee,
    Integer rank,
    Optional<String> note,
    Mode mode) {
  enum Mode {
    AIR,
    MAIL,
    SHIP
  }

  static final List<RecordComponent> COMPONENTS = List.of(Sale.class.getRecordComponents());

  double total() {
    return count * price;
  }

  /** From few values, so that rows often meet a condition's constants. */
  static Sale random(Random random, boolean withNulls) {
    Object[][] choices = {
      {-1L, 0L, 5L, 7L, (1L << 53) + 1, Long.MAX_VALUE},
      {-3, 0, 1, 5, 24, 16_777_217},
      {Double.NaN, -0.0, 0.0, 0.05, 7.0, 9.5, Double.NEGATIVE_INFINITY},
      {Float.NaN, -0.0f, 0.1f, 2f},
      {true, false},
      {"", "Ada", "Oslo", "Osaka", "Zoe", "\uFF5E", "\uD83D\uDE00", null},
      {LocalDate.of(1993, 12, 31), LocalDate.of(1994, 1, 1), LocalDate.of(1995, 1, 1), null},
      {new BigDecimal("5"), new BigDecimal("5.00"), new BigDecimal("-1.5"), BigDecimal.TEN, null},
      {1, 2, 300, null},
      {Optional.empty(), Optional.of("a"), Optional.of("b")},
      {Mode.AIR, Mode.MAIL, Mode.SHIP, null}
    };
    Object[] values = new Object[choices.length];
    for (int i = 0; i < values.length; i++) {
      do {
        values[i] = choices[i][random.nextInt(choices[i].length)];
      } while (values[i] == null && !withNulls);
    }
    return of(values);
  }

  static Sale of(Object[] values) {
    try {
      return (Sale) Sale.class.getDeclaredConstructors()[0].newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(Arrays.toString(values), e);
    }
  }

  Object[] values() {
    return new Object[] {id, count, price, weight, paid, city, day, fee, rank, note, mode};
  }

  /** This row, with the other's values in the components that are not used. */
  Sale keeping(Use use, Sale other) {
    Object[] values = values();
    for (int i = 0; i < values.length; i++) {
      if (use.of(part(COMPONENTS.get(i).getName())) == null) {
        values[i] = other.values()[i];
      }
    }
    return of(values);
  }

  static Part part(String name) {
    return Part.of(Sale.class, name);
  }

  /** As in {@code key(city id) value*}, where a star marks what is used whole. */
  static String describe(Use use) {
    return use.isWhole()
        ? "*"
        : use.parts().entrySet().stream()
            .map(
                part -> {
                  String inner = describe(part.getValue());
                  boolean isLeaf = part.getKey().owner().equals(Sale.class.getName());
                  return part.getKey().name()
                      + (isLeaf || inner.isEmpty()
                          ? ""
                          : inner.equals("*") ? "*" : "(" + inner + ")");
                })
            .sorted()
            .collect(Collectors.joining(" "));
  }
}
