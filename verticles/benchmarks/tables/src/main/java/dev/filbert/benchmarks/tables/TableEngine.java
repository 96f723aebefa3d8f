package dev.filbert.benchmarks.tables;

import java.nio.file.Path;
import java.util.List;

/** One engine's queries. Its public constructor takes the tables, the master and settings. */
public interface TableEngine {
  /** The rows of the answer, each a value, or a list or record of values to any depth. */
  List<?> answer(Query query) throws Exception;

  /** Writes the answer to {@link Query#REWRITE} into a new folder, as files named part-*. */
  void rewrite(Path output) throws Exception;

  /** Frees what the last query left behind. This is not timed. */
  default void tidy() {}

  void close() throws Exception;
}
