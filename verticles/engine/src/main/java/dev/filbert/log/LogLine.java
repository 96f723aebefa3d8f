package dev.filbert.log;

/**
 * One line of a run's log.
 *
 * @param seq counts from 1, with a gap where lines were left out
 * @param source the program, or an attempt
 * @param stream {@code out}, {@code err}, or SLF4J's level
 */
public record LogLine(long seq, long time, String source, String stream, String text) {
  /** What a line costs beside its text, so that empty ones are bounded too. */
  static final int OVERHEAD = 100;

  public int weight() {
    return OVERHEAD + text.length();
  }
}
