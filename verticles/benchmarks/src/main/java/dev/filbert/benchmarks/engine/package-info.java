/**
 * The workloads on Filbert, on Hazelcast Jet and in plain Java. Spark's have a module of their own.
 */
@NullMarked
package dev.filbert.benchmarks.engine;

import org.jspecify.annotations.NullMarked;
