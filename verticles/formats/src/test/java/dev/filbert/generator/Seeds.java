package dev.filbert.generator;

import java.io.Closeable;
import java.util.Map;
import java.util.Optional;

/** A family of programs, one for each seed. */
interface Seeds extends Closeable {
  /** What is wrong with a seed's program, shrunk, if anything is. */
  Optional<String> check(long seed);

  /** How often each noteworthy thing has happened. */
  Map<String, Integer> tally();
}
