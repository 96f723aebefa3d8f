package dev.filbert.column;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;

/**
 * The usual decimals and times as one long each, which costs a table no cache miss and the
 * collector nothing. Times keep their order, and so do decimals of one scale.
 */
final class Packing {
  /** Stands for a value that a long cannot hold. */
  static final long TOO_LARGE = Long.MIN_VALUE;

  private static final int MAX_DIGITS = 17;
  private static final int SCALE_BITS = 5;
  private static final long NANOS = 1_000_000_000;

  private Packing() {}

  static boolean suits(Class<?> type) {
    return type == BigDecimal.class || type == Instant.class || type == LocalDateTime.class;
  }

  static long packAny(Object value) {
    if (value instanceof BigDecimal number) {
      return pack(number);
    }
    return value instanceof Instant time ? pack(time) : pack((LocalDateTime) value);
  }

  static Object unpack(Class<?> type, long bits) {
    if (type == BigDecimal.class) {
      return toBigDecimal(bits);
    }
    return type == Instant.class ? toInstant(bits) : toLocalDateTime(bits);
  }

  static long pack(BigDecimal number) {
    int scale = number.scale();
    return scale >>> SCALE_BITS != 0 || number.precision() > MAX_DIGITS
        ? TOO_LARGE
        : number.scaleByPowerOfTen(scale).longValue() << SCALE_BITS | scale;
  }

  /** Unlike {@code valueOf} this has no cache of small numbers, so the JIT can do without it. */
  static BigDecimal toBigDecimal(long bits) {
    return new BigDecimal(bits >> SCALE_BITS)
        .scaleByPowerOfTen(-((int) bits & ((1 << SCALE_BITS) - 1)));
  }

  /** The years 1678 to 2261. */
  static long pack(Instant time) {
    long second = time.getEpochSecond();
    return Math.abs(second) < Long.MAX_VALUE / NANOS ? second * NANOS + time.getNano() : TOO_LARGE;
  }

  static Instant toInstant(long bits) {
    return Instant.ofEpochSecond(0, bits);
  }

  /** Whole microseconds in the years 0 to 65,535. */
  static long pack(LocalDateTime time) {
    long day = (long) time.getYear() << 9 | time.getMonthValue() << 5 | time.getDayOfMonth();
    long second = day << 17 | time.getHour() << 12 | time.getMinute() << 6 | time.getSecond();
    return time.getYear() >>> 16 == 0 && time.getNano() % 1000 == 0
        ? second << 20 | time.getNano() / 1000
        : TOO_LARGE;
  }

  static LocalDateTime toLocalDateTime(long bits) {
    int day = (int) (bits >> 37);
    int second = (int) (bits >> 20);
    // Beneath a null lie zeros, which are hashed along with the rest.
    return LocalDateTime.of(
        day >> 9,
        Math.max(1, day >> 5 & 15),
        Math.max(1, day & 31),
        second >> 12 & 31,
        second >> 6 & 63,
        second & 63,
        ((int) bits & 0xFFFFF) * 1000);
  }
}
