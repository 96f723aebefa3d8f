package dev.filbert.scheduler;

import dev.filbert.id.AttemptId;
import dev.filbert.id.Epoch;

/** A leader's term, which makes the ids of its attempts and epochs unique. */
final class Term {
  private final long number;
  private long attempts;
  private long epochs;

  Term(long number) {
    this.number = number;
  }

  AttemptId nextAttempt() {
    return new AttemptId(number, attempts++);
  }

  Epoch nextEpoch() {
    return new Epoch(number, epochs++);
  }
}
