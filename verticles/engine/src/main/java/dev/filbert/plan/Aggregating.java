package dev.filbert.plan;

import static java.util.Objects.requireNonNull;

import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Frozen;
import dev.filbert.shuffle.Aggregator;
import org.jspecify.annotations.Nullable;

/**
 * The functions of an aggregation by key.
 *
 * @param create how an aggregate starts; without it and without a zero, from the value itself
 * @param zero an encoded value to start from, to which the first value is added
 */
public record Aggregating(
    @Nullable Frozen<Mapper<Object, Object>> create,
    byte @Nullable [] zero,
    Frozen<Combiner<Object, Object, Object>> add,
    Frozen<Combiner<Object, Object, Object>> merge) {

  Aggregator thaw(Site site) {
    Combiner<Object, Object, Object> merging = site.thaw(merge);
    if (create == null && zero == null) {
      return Aggregator.reducing(merging);
    }
    Combiner<Object, Object, Object> adding = site.thaw(add);
    if (create != null) {
      return new Aggregator(site.thaw(create), adding, merging);
    }
    Codec codec = site.workspace().codec();
    Object start = codec.decode(requireNonNull(zero));
    return new Aggregator(value -> adding.apply(codec.detach(start), value), adding, merging);
  }
}
