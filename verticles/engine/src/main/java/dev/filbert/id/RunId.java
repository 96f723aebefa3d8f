package dev.filbert.id;

/**
 * One try of a run, throughout the cluster, so that nothing which an earlier try has left or still
 * sends is taken for a later one's. The value is safe in file names, bus addresses and URLs.
 */
public record RunId(String value) {
  private static final char TRY = '_';

  public static RunId random() {
    return new RunId(Names.random());
  }

  /** That of a try, counted from 1, of the run that users know as {@code run}. */
  public static RunId of(String run, int tryNumber) {
    return new RunId(tryNumber == 1 ? run : run + TRY + tryNumber);
  }

  /** The id that users see, which is the same in every try. */
  public String lasting() {
    int end = value.indexOf(TRY);
    return end < 0 ? value : value.substring(0, end);
  }

  @Override
  public String toString() {
    return value;
  }
}
