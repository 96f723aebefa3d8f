package dev.filbert.id;

/** One try at a task. The scheduler's term keeps it unique across failovers. */
public record AttemptId(long term, long serial) {
  @Override
  public String toString() {
    return Long.toString(term, Character.MAX_RADIX) + "-" + serial;
  }
}
