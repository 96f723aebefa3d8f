package dev.filbert.scheduler;

import dev.filbert.protocol.Outcome.Threw;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** Logs an exception in full once in a while, and as a counted line in between. */
final class FailureLog {
  private static final Duration FULL_EVERY = Duration.ofSeconds(10);
  private static final int REMEMBERED = 256;

  private static final class Repeats {
    long fullAt;
    int count;
  }

  private final Turn turn;

  /** By stack trace hash, least recently seen first. */
  private final Map<Integer, Repeats> seen = new LinkedHashMap<>(16, 0.75f, true);

  FailureLog(Turn turn) {
    this.turn = turn;
  }

  void retrying(Attempt attempt, Threw threw) {
    String line =
        "Run "
            + attempt.run().id
            + " retries "
            + attempt.task
            + ", which failed on "
            + attempt.executor
            + ": "
            + threw.summary();
    Repeats repeats = seen.computeIfAbsent(threw.stackTrace().hashCode(), hash -> new Repeats());
    if (repeats.count == 0 || turn.hasPassed(FULL_EVERY, repeats.fullAt)) {
      repeats.fullAt = turn.now();
      repeats.count = 1;
      turn.warn(line, threw.stackTrace());
    } else {
      turn.warn(line + " [repeat " + repeats.count++ + "]");
    }
    if (seen.size() > REMEMBERED) {
      seen.remove(seen.keySet().iterator().next());
    }
  }
}
