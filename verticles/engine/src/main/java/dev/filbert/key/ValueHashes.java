package dev.filbert.key;

import io.vertx.core.buffer.Buffer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAmount;
import java.util.BitSet;
import java.util.Date;
import java.util.UUID;

/**
 * Hashes the JDK's values for {@link Keys}. A {@code hashCode} folds a value into 32 bits, often so
 * that ordinary ones meet, as the UUIDs of two small numbers do. With a seed, it is not used for
 * those.
 */
final class ValueHashes {
  private ValueHashes() {}

  /** Of a key of the kind {@link KeyKind#SPECIFIED}. */
  @SuppressWarnings({"JavaUtilDate", "JavaLocalDateTimeGetNano"}) // The seconds are taken too.
  static long of(Object key, long seed) {
    if (seed == 0 || key instanceof LocalDate) {
      return key.hashCode();
    } else if (key instanceof UUID id) {
      return Keys.hash(id.getMostSignificantBits() + seed) + id.getLeastSignificantBits();
    } else if (key instanceof Instant time) {
      return Keys.hash(time.getEpochSecond() + seed) + time.getNano();
    } else if (key instanceof LocalDateTime time) {
      return Keys.hash(time.toEpochSecond(ZoneOffset.UTC) + seed) + time.getNano();
    } else if (key instanceof Date date) {
      int nanos = date instanceof Timestamp stamp ? stamp.getNanos() % 1_000_000 : 0;
      return Keys.hash(date.getTime() + seed) + nanos;
    } else if (key instanceof Temporal || key instanceof TemporalAmount) {
      return Keys.hash(key.toString(), seed);
    } else if (key instanceof BigInteger number) {
      return Keys.hash(number.toByteArray(), seed);
    } else if (key instanceof InetAddress address) {
      return Keys.hash(address.getAddress(), seed);
    } else if (key instanceof InetSocketAddress socket && !socket.isUnresolved()) {
      return of(socket.getAddress(), seed) + socket.getPort();
    } else if (key instanceof BitSet bits) {
      return Keys.hash(bits.toByteArray(), seed);
    }
    return key instanceof Buffer buffer ? Keys.hash(buffer.getBytes(), seed) : key.hashCode();
  }

  /** The same whatever the scale. */
  static long ofDecimal(BigDecimal number, long seed) {
    long hash = modulo(number, 2_147_483_647, 1_503_238_553);
    return seed == 0 ? hash : (hash << 32) + modulo(number, 2_147_483_629, 214_748_363);
  }

  /** Modulo a prime, a tenth is a whole number, and so is any decimal. */
  private static long modulo(BigDecimal number, long prime, long tenth) {
    BigInteger digits = number.unscaledValue();
    long hash =
        digits.bitLength() < Long.SIZE
            ? Math.floorMod(digits.longValue(), prime)
            : digits.mod(BigInteger.valueOf(prime)).longValue();
    long factor = number.scale() < 0 ? 10 : tenth;
    for (long power = Math.abs((long) number.scale()); power > 0; power >>= 1) {
      hash = (power & 1) == 0 ? hash : hash * factor % prime;
      factor = factor * factor % prime;
    }
    return hash;
  }
}
