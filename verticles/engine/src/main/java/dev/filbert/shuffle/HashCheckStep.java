package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;
import dev.filbert.serial.CodecException;

/** Finds keys that another JVM sent to this reducer, but that this JVM would send elsewhere. */
final class HashCheckStep implements Downstream<Pair<Object, Object>> {
  private final Downstream<Pair<Object, Object>> next;
  private final int reducer;
  private final int reducers;

  HashCheckStep(Downstream<Pair<Object, Object>> next, int reducer, int reducers) {
    this.next = next;
    this.reducer = reducer;
    this.reducers = reducers;
  }

  @Override
  public void accept(Pair<Object, Object> pair) throws Exception {
    Object key = pair.key();
    if (!(key instanceof Long || key instanceof String)
        && Keys.partition(Keys.hash(key), reducers) != reducer) {
      throw new CodecException(
          "The hashCode of the key "
              + key.getClass().getName()
              + " differs between JVMs, as it does when it includes an enum's or an array's. Make"
              + " the key a record, or hash the enum's name",
          null);
    }
    next.accept(pair);
  }
}
