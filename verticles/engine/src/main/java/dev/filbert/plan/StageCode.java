package dev.filbert.plan;

import org.jspecify.annotations.Nullable;

/**
 * A stage's opaque bytes: either how it writes a shuffle, or its terminal.
 *
 * @param tables how many tables and sorters share an attempt's working memory
 */
public record StageCode(@Nullable ShuffleWrite shuffle, @Nullable Terminal terminal, int tables) {}
