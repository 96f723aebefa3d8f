/**
 * What {@link dev.filbert.Aggregates} describes, as plain functions for a map and a reduce. It uses
 * the order and hashes of keys, and knows nothing of plans.
 */
@NullMarked
package dev.filbert.measure;

import org.jspecify.annotations.NullMarked;
