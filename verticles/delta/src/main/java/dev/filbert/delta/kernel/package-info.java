/**
 * The engine that Delta Kernel asks for, made of Filbert's file systems and Parquet code. It knows
 * nothing of sources and sinks.
 */
@NullMarked
package dev.filbert.delta.kernel;

import org.jspecify.annotations.NullMarked;
