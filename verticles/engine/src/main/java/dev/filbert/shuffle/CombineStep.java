package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.serial.Codec;

/** The hot loop of a {@link CombineTable}, specialised for each function. */
final class CombineStep implements Downstream<Pair<Object, Object>> {
  private final Combiner<Object, Object, Object> add;
  private final Mapper<Object, Object> create;
  private final CombineTable table;
  private final Codec codec;
  private final boolean shared;
  private final boolean reduction;

  CombineStep(
      Combiner<Object, Object, Object> add,
      Mapper<Object, Object> create,
      CombineTable table,
      Codec codec,
      boolean shared,
      boolean reduction) {
    this.add = add;
    this.create = create;
    this.table = table;
    this.codec = codec;
    this.shared = shared;
    this.reduction = reduction;
  }

  @Override
  public void accept(Pair<Object, Object> pair) throws Exception {
    Object key = pair.key();
    Object value = pair.value();
    PairTarget bypass = table.bypass;
    if (bypass != null) {
      bypass.write(key, reduction ? value : create.apply(own(value)));
      return;
    }
    int id = table.keys.find(key);
    if (id < 0) {
      table.insert(own(key), id, create.apply(own(value)));
      return;
    }
    table.repeats++;
    Column values = table.values;
    // A call for each kind, so that the JIT can do without the boxes.
    if (values.holdsLongs()) {
      values.set(id, add.apply(values.longAt(id), value));
    } else if (values.holdsDoubles()) {
      values.set(id, add.apply(values.doubleAt(id), value));
    } else {
      values.set(id, add.apply(values.objectAt(id), value));
      if (table.repeats >= table.nextMeasure) {
        table.measure(id);
      }
    }
  }

  private Object own(Object value) {
    return shared ? codec.detach(value) : value;
  }
}
