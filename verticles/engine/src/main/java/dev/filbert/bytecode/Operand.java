package dev.filbert.bytecode;

import dev.filbert.column.Guard;
import dev.filbert.column.Part;
import java.util.List;
import java.util.stream.IntStream;

/** A value in a condition, as far as it bears on which rows match. */
sealed interface Operand
    permits Known,
        Operand.Unknown,
        Operand.Column,
        Operand.Sign,
        Operand.Year,
        Operand.Cases,
        Operand.Truth,
        Operand.Pending {
  Operand UNKNOWN = new Unknown();

  record Unknown() implements Operand {}

  /** A part of the row, perhaps boxed or widened to this type. Checks know it by its name. */
  record Column(String name, List<Part> path, Class<?> type) implements Operand {
    Column as(Class<?> other) {
      return new Column(name, path, other);
    }
  }

  /**
   * A number whose sign compares a column with a constant.
   *
   * @param order 1, or -1 if the constant came first
   * @param ofNaN the sign if the column is NaN, or 0 if it cannot be
   */
  record Sign(Column column, Object constant, int order, int ofNaN) implements Operand {}

  record Year(Column date) implements Operand {}

  /** A number for each constant of an enum, as a switch has it. */
  record Cases(Column column, List<Integer> numbers) implements Operand {
    static Cases of(Column column) {
      return new Cases(
          column, IntStream.range(0, column.type.getEnumConstants().length).boxed().toList());
    }

    Cases through(int[] table) {
      return new Cases(column, numbers.stream().map(number -> table[number]).toList());
    }
  }

  /** A boolean, with the rows for which it may be true and those for which it may be false. */
  record Truth(Guard yes, Guard no) implements Operand {
    static final Truth EITHER = new Truth(Guard.OPEN, Guard.OPEN);
    static final Truth NEITHER = new Truth(Guards.CLOSED, Guards.CLOSED);

    static Truth of(boolean value) {
      Truth always = new Truth(Guard.OPEN, Guards.CLOSED);
      return value ? always : always.not();
    }

    Truth not() {
      return new Truth(no, yes);
    }
  }

  /** An object before its constructor has run, or an array literal with its elements so far. */
  record Pending(List<Operand> elements) implements Operand {}
}
