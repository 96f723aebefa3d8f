package dev.filbert.generator;

/**
 * A pair as the model knows it: the numbers that its key and value stand for.
 *
 * @param bits what the numbers leave out, such as a double's last digits or a decimal's scale. The
 *     model does not predict it, but every job must see the same.
 */
record Row(long key, long value, String bits) {
  Row(long key, long value) {
    this(key, value, "");
  }

  Row with(long newValue) {
    return new Row(key, newValue);
  }

  Row withoutBits() {
    return with(value);
  }

  /** A small number that depends on both numbers and on their order. */
  static long mix(long a, long b) {
    return (a * 31 + b) % 997;
  }

  @Override
  public String toString() {
    return key + "=" + value + (bits.isEmpty() ? "" : " <" + bits.strip() + ">");
  }
}
