package dev.filbert.transport;

import java.util.Arrays;
import java.util.Random;

/** A message for tests. */
public record Note(int number, byte[] padding) implements Message {
  public static Note of(int number) {
    return new Note(number, new byte[0]);
  }

  static Note filled(int number, int size) {
    byte[] padding = new byte[size];
    new Random(number).nextBytes(padding);
    return new Note(number, padding);
  }

  boolean isIntact() {
    return Arrays.equals(padding, filled(number, padding.length).padding);
  }
}
