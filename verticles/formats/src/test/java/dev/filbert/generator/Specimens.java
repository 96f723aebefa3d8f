package dev.filbert.generator;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Classes such as users write, for the {@link Kind}s. None is {@code Serializable}. */
final class Specimens {
  private Specimens() {}

  record Box<T>(T content) {}

  record Flat(long half, double zero, float nan) {
    long number() {
      return 2 * half + (1 / zero > 0 ? 1 : 0);
    }
  }

  record Cents(long amount) {
    Cents {
      amount *= 100;
    }
  }

  static final class Bean {
    long number;

    Bean(long number) {
      this.number = number;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Bean bean && bean.number == number;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(number);
    }

    final class Part {
      long number() {
        return number;
      }
    }
  }

  /** Its hash code differs from JVM to JVM, as an enum's does. */
  static final class Shift {
    private final DayOfWeek day;
    private final long week;

    Shift(long number) {
      day = DayOfWeek.of((int) (number % 7) + 1);
      week = number / 7;
    }

    long number() {
      return 7 * week + day.getValue() - 1;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Shift shift && shift.day == day && shift.week == week;
    }

    @Override
    public int hashCode() {
      return Objects.hash(day, week);
    }
  }

  static final class Ring {
    private final long number;
    private final List<Ring> members = new ArrayList<>();

    Ring(long number) {
      this.number = number;
      members.add(this);
    }

    long number() {
      return members.get(0) == this ? number : -1;
    }
  }

  /** Its order parts keys that are equal. */
  record Name(String text) {
    static Name of(long number, int spelling) {
      return new Name((spelling % 2 == 0 ? "n" : "N") + number);
    }

    long number() {
      return Long.parseLong(text.substring(1));
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Name name && name.text.equalsIgnoreCase(text);
    }

    @Override
    public int hashCode() {
      return text.toLowerCase(Locale.ROOT).hashCode();
    }
  }

  /** Equal ones agree in no field. */
  record Fraction(long over, long under) {
    static Fraction of(long number, int spelling) {
      return new Fraction(number * (spelling + 1), spelling + 1);
    }

    long number() {
      return over / under;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Fraction that && over * that.under == that.over * under;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(number());
    }
  }

  /** Its equality goes by an array and a decimal's value, and passes over the note. */
  static final class Entry {
    final long[] id;
    private final BigDecimal rate;
    private final String note;

    Entry(long number, int spelling) {
      id = new long[] {number};
      rate = BigDecimal.ONE.setScale(spelling % 3);
      note = "note " + spelling;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Entry that
          && Arrays.equals(id, that.id)
          && rate.compareTo(that.rate) == 0;
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(id);
    }

    @Override
    public String toString() {
      return note;
    }
  }
}
