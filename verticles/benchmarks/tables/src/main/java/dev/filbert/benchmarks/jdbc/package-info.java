/** A PostgreSQL table, read and written by Filbert and by Spark. */
@NullMarked
package dev.filbert.benchmarks.jdbc;

import org.jspecify.annotations.NullMarked;
