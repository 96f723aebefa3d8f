/**
 * Filbert's programs, as a user would write them: one record for each table with all its columns,
 * plain lambdas, and no hint, cache, partition count or projection by hand.
 */
@NullMarked
package dev.filbert.benchmarks.tables.programs;

import org.jspecify.annotations.NullMarked;
