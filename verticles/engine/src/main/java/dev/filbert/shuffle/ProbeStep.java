package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;
import org.jspecify.annotations.Nullable;

/** The hot loop of a {@link HashJoin}, specialised for what follows it. */
final class ProbeStep implements Downstream<Pair<Object, Object>> {
  private final Downstream<Pair<Object, Object>> next;
  private final KeyIndex keys;
  private final ValueChains values;
  private final boolean emitsMatched;
  private final boolean emitsUnmatched;
  private final boolean tableIsLeft;

  /** With one value for each key, a value has its key's number, which saves two look-ups. */
  private final boolean unique;

  ProbeStep(
      Downstream<Pair<Object, Object>> next,
      KeyIndex keys,
      ValueChains values,
      JoinKind kind,
      boolean tableIsLeft) {
    this.next = next;
    this.keys = keys;
    this.values = values;
    this.tableIsLeft = tableIsLeft;
    emitsMatched = kind.matched;
    emitsUnmatched = kind != JoinKind.INNER;
    unique = keys.size() == values.size();
  }

  @Override
  public void accept(Pair<Object, Object> pair) throws Exception {
    int id = keys.find(pair.key());
    if (id < 0) {
      if (emitsUnmatched) {
        emit(pair, null);
      }
    } else if (emitsMatched && unique) {
      emit(pair, values.value(id));
    } else if (emitsMatched) {
      for (int at = values.first(id); at != ValueChains.END; at = values.next(at)) {
        emit(pair, values.value(at));
      }
    }
  }

  @SuppressWarnings("NullAway") // A pair may hold null.
  private void emit(Pair<Object, Object> streamed, @Nullable Object held) throws Exception {
    Object left = tableIsLeft ? held : streamed.value();
    Object right = tableIsLeft ? streamed.value() : held;
    next.accept(new Pair<>(streamed.key(), new Pair<>(left, right)));
  }
}
