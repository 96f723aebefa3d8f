/** Queries as sources, and tables as sinks, through JDBC. */
@NullMarked
package dev.filbert.jdbc;

import org.jspecify.annotations.NullMarked;
