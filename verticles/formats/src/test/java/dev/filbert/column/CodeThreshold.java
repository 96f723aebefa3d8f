package dev.filbert.column;

/** Sets how many rows this JVM interprets before it generates code, until it is closed. */
public final class CodeThreshold implements AutoCloseable {
  private final long usual = Generated.worthIt;

  public void set(long rows) {
    Generated.worthIt = rows;
  }

  @Override
  public void close() {
    set(usual);
  }
}
