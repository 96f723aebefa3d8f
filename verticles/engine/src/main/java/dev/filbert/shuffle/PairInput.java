package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.flow.Flow;

/**
 * Pairs for a table.
 *
 * @param bytes about their encoded size, or {@link #UNKNOWN} if they come from within the attempt
 */
public record PairInput(Flow<Pair<Object, Object>> pairs, long bytes) {
  public static final long UNKNOWN = -1;

  /** The size of these pairs and the other's, if both are known. */
  public long bytesWith(PairInput other) {
    return isDecoded() && other.isDecoded() ? bytes + other.bytes : UNKNOWN;
  }

  /** Whether they were decoded for this reader, so that nothing else refers to them. */
  boolean isDecoded() {
    return bytes != UNKNOWN;
  }
}
