package dev.filbert.io.fs;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;

/** Reads scattered parts of one file, on one thread. A distant store fetches them ahead. */
@FunctionalInterface
public interface Ranges {
  /** The bytes from {@code start} up to but not including {@code end}. */
  record Range(long start, long end) {}

  /** Reads exactly so many bytes, whether or not they were expected. */
  void read(long position, byte[] into, int offset, int length) throws IOException;

  /**
   * Says what will be read, round by round. The ranges of a round are read side by side, each once
   * and from its start. Rounds are asked for only as far as they can be fetched ahead.
   */
  default void expect(Iterator<List<Range>> rounds) {}

  /** Drops what was fetched ahead. */
  default void close() {}
}
