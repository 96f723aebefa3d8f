package dev.filbert.generator;

import dev.filbert.Pair;
import java.math.BigDecimal;
import java.util.List;

/**
 * Translates between the model's numbers and one program's objects. Functions capture it.
 *
 * @param spread how many different keys there are, at most
 * @param nulls whether the number 0 is null
 */
record Dialect(Kind keys, Kind values, int spread, boolean nulls) {
  /** The classes whose text tells more than their number. */
  private static final List<Class<?>> SPELLED =
      List.of(
          Double.class,
          BigDecimal.class,
          Specimens.Name.class,
          Specimens.Fraction.class,
          Specimens.Entry.class);

  /** Some number as that of a key. */
  long keyNumber(long number) {
    return number % Math.min(spread, keys.form.count());
  }

  Object key(long number, long spelling) {
    return make(keys, number, spelling);
  }

  Object value(long number) {
    return make(values, number, number);
  }

  Pair<Object, Object> pair(Row row) {
    return Pair.of(key(row.key(), row.value()), value(row.value()));
  }

  long ofKey(Object key) {
    return key == null ? 0 : keys.form.reader().applyAsLong(key);
  }

  long ofValue(Object value) {
    return value == null ? 0 : values.form.reader().applyAsLong(value);
  }

  Row row(Pair<Object, Object> pair) {
    return new Row(ofKey(pair.key()), ofValue(pair.value()));
  }

  List<Row> rows(List<Pair<Object, Object>> pairs) {
    return pairs.stream().map(this::row).toList();
  }

  Row rowWithBits(Pair<Object, Object> pair) {
    return new Row(ofKey(pair.key()), ofValue(pair.value()), bits(pair.key()) + bits(pair.value()));
  }

  /** A value for the number: {@code old} itself, changed, if it can be. */
  Object valueIn(Object old, long number) {
    return change(values, old, number);
  }

  Object keyIn(Object old, long number) {
    return change(keys, old, number);
  }

  private Object change(Kind kind, Object old, long number) {
    if (old == null || kind.form.setter() == null || (nulls && number == 0)) {
      return make(kind, number, number);
    }
    kind.form.setter().accept(old, number);
    return old;
  }

  private Object make(Kind kind, long number, long spelling) {
    return nulls && number == 0 ? null : kind.form.maker().make(number, (int) (spelling % 12));
  }

  private static String bits(Object object) {
    if (object instanceof Specimens.Box<?> box) {
      return bits(box.content());
    }
    return object != null && SPELLED.contains(object.getClass()) ? object + " " : "";
  }
}
