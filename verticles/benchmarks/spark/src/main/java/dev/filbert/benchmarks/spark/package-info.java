/** The workloads on Spark's RDDs and on Spark SQL. */
@NullMarked
package dev.filbert.benchmarks.spark;

import org.jspecify.annotations.NullMarked;
