package dev.filbert.id;

/** An executor. A restarted one has a new id. */
public record ExecutorId(String value) {
  @Override
  public String toString() {
    return value;
  }
}
