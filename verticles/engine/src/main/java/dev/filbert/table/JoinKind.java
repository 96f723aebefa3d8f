package dev.filbert.table;

/** Which combinations a join gives. A side that has no value for a key appears as null. */
public enum JoinKind {
  INNER(true, false, false),
  LEFT_OUTER(true, true, false),
  RIGHT_OUTER(true, false, true),
  FULL_OUTER(true, true, true),
  LEFT_ONLY(false, true, false);

  final boolean matched;
  final boolean unmatchedLeft;
  final boolean unmatchedRight;

  JoinKind(boolean matched, boolean unmatchedLeft, boolean unmatchedRight) {
    this.matched = matched;
    this.unmatchedLeft = unmatchedLeft;
    this.unmatchedRight = unmatchedRight;
  }

  /** Whether that side can be the table, which never learns which of its pairs went unmatched. */
  public boolean canHold(boolean left) {
    return !(left ? unmatchedLeft : unmatchedRight);
  }

  void requireHoldable(boolean left) {
    if (!canHold(left)) {
      throw new IllegalArgumentException(
          this + " cannot hold its " + (left ? "left" : "right") + " side");
    }
  }
}
