package dev.filbert.id;

import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** Makes names that are unique without coordination. They are not secrets. */
public final class Names {
  private Names() {}

  /** Sixteen hexadecimal digits. */
  public static String random() {
    // The process id separates JVMs whose generators were seeded in the same instant.
    long bits = ThreadLocalRandom.current().nextLong() ^ (ProcessHandle.current().pid() << 32);
    return HexFormat.of().toHexDigits(bits);
  }
}
