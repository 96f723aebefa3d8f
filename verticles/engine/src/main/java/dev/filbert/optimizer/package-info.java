/**
 * The rules that decide what a job need not read, build or move. Each is a function of lineage and
 * of what the functions' bytecode proves, and {@link dev.filbert.optimizer.Demand} puts them
 * together. None runs a job, or replaces or reorders a function.
 */
@NullMarked
package dev.filbert.optimizer;

import org.jspecify.annotations.NullMarked;
