package dev.filbert.id;

/** One published version of a shuffle's map statuses. */
public record Epoch(long term, long serial) {
  @Override
  public String toString() {
    return Long.toString(term, Character.MAX_RADIX) + "-" + serial;
  }
}
