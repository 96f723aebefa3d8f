package dev.filbert.web;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Random secrets that expire. Beyond a fixed number, the oldest give way. Thread-safe. */
final class Passes {
  private static final int MAX_PASSES = 1_000;
  private static final int RANDOM_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Duration life;
  private final LongSupplier nanoClock;
  private final Map<String, Long> issuedAt = new LinkedHashMap<>();

  Passes(Duration life, LongSupplier nanoClock) {
    this.life = life;
    this.nanoClock = nanoClock;
  }

  static String random() {
    byte[] bytes = new byte[RANDOM_BYTES];
    RANDOM.nextBytes(bytes);
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  synchronized String issue() {
    if (issuedAt.size() == MAX_PASSES) {
      issuedAt.remove(issuedAt.keySet().iterator().next());
    }
    String pass = random();
    issuedAt.put(pass, nanoClock.getAsLong());
    return pass;
  }

  synchronized boolean isValid(String pass) {
    Long issued = issuedAt.get(pass);
    return issued != null && nanoClock.getAsLong() - issued < life.toNanos();
  }

  /** Ends a pass, and tells whether it was still valid. */
  synchronized boolean redeem(String pass) {
    boolean valid = isValid(pass);
    issuedAt.remove(pass);
    return valid;
  }
}
