package dev.filbert.benchmarks;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;

/** One engine's programs. An implementation has a public constructor that takes the master. */
public interface Engine {
  /**
   * The programs for a workload, each returning its checksum, by the name of their approach. The
   * ordinary program has the empty name. The map is empty if the engine does not compete.
   *
   * @param text the input of a word count
   */
  Map<String, Callable<Long>> programs(Workload workload, Data data, Path text);

  /** Frees what the last program left behind. This is not timed. */
  default void tidy() {}

  void close();

  static Map<String, Callable<Long>> ordinary(Callable<Long> program) {
    return Map.of("", program);
  }

  /** Ranks counted words: the greater count is greater, and of equal counts the earlier word. */
  static int compareCounts(String wordA, long countA, String wordB, long countB) {
    return countA != countB ? Long.compare(countA, countB) : wordB.compareTo(wordA);
  }
}
