package dev.filbert.shuffle;

import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;

/**
 * How a key's values become one.
 *
 * @param create starts an aggregate from a value that nothing else refers to
 */
public record Aggregator(
    Mapper<Object, Object> create,
    Combiner<Object, Object, Object> add,
    Combiner<Object, Object, Object> merge) {
  /** For values that are aggregates already. */
  public static Aggregator reducing(Combiner<Object, Object, Object> merge) {
    return new Aggregator(FirstValue.ITSELF, merge, merge);
  }

  /** Whether a value is an aggregate as it is. */
  boolean isReduction() {
    return create == FirstValue.ITSELF;
  }

  private enum FirstValue implements Mapper<Object, Object> {
    ITSELF;

    @Override
    public Object apply(Object value) {
      return value;
    }
  }
}
