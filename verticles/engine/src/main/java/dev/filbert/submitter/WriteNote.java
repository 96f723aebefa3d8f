package dev.filbert.submitter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a try came with a write. It is stored as text, since other code may read it.
 *
 * @param recipe that of its fingerprint, so that a new release of the program knows it too
 * @param inputs the hashes of the versions that the run had read by then
 */
record WriteNote(State state, String recipe, List<String> inputs) {
  enum State {
    NOT_COMMITTED,
    COMMITTING,
    COMMITTED
  }

  static @Nullable WriteNote of(RunMemory memory, String write) {
    byte[] stored = memory.recall(keyOf(write));
    if (stored == null) {
      return null;
    }
    List<String> words = List.of(new String(stored, UTF_8).split(" ", 0));
    return new WriteNote(State.valueOf(words.get(0)), words.get(1), words.subList(2, words.size()));
  }

  void store(RunMemory memory, String write, State reached) {
    String text = reached + " " + recipe + " " + String.join(" ", inputs);
    memory.note(keyOf(write), text.getBytes(UTF_8));
  }

  private static String keyOf(String write) {
    return "write-v1/" + write;
  }
}
