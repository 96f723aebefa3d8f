/**
 * Times the same programs on Filbert and its peers. {@link dev.filbert.benchmarks.Bench} starts a
 * {@link dev.filbert.benchmarks.Contender} process for each engine, and compares what they report.
 */
@NullMarked
package dev.filbert.benchmarks;

import org.jspecify.annotations.NullMarked;
