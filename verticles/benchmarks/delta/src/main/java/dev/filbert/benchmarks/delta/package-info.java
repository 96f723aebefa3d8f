/** Spark in a JVM of its own, since its libraries cannot share a class path with Filbert's. */
@NullMarked
package dev.filbert.benchmarks.delta;

import org.jspecify.annotations.NullMarked;
