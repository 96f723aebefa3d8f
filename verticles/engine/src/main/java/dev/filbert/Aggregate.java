package dev.filbert;

/**
 * A measure of elements of type {@code T}, whose result is an {@code R}. {@link Aggregates} makes
 * them, and {@link Dataset#aggregate(Aggregate)} and {@link PairDataset#aggregateByKey(Aggregate)}
 * take them. One may be used any number of times.
 */
public sealed interface Aggregate<T, R> permits Aggregates.Described {}
