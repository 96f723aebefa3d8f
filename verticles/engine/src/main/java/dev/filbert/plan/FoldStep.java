package dev.filbert.plan;

import dev.filbert.flow.Downstream;
import dev.filbert.function.Combiner;
import dev.filbert.serial.Codec;
import java.util.List;

/** Folds records into one value; a template for the {@link Specializer}. */
final class FoldStep implements Downstream<Object> {
  private final Combiner<Object, Object, Object> function;
  private final List<Object> total;
  private final Codec codec;

  /** {@code total} holds the value so far. If it is empty, the first record starts it. */
  FoldStep(Combiner<Object, Object, Object> function, List<Object> total, Codec codec) {
    this.function = function;
    this.total = total;
    this.codec = codec;
  }

  @Override
  public void accept(Object record) throws Exception {
    if (total.isEmpty()) {
      total.add(codec.detach(record));
    } else {
      total.set(0, function.apply(total.get(0), record));
    }
  }
}
