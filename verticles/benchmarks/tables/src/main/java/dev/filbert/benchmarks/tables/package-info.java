/**
 * Times queries over files on Filbert, DuckDB and Spark SQL. {@link
 * dev.filbert.benchmarks.tables.TableBench} makes the tables and starts a {@link
 * dev.filbert.benchmarks.tables.TableContender} for each engine, which checks every answer.
 */
@NullMarked
package dev.filbert.benchmarks.tables;

import org.jspecify.annotations.NullMarked;
