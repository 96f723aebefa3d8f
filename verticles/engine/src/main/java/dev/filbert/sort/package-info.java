/**
 * Sorts packed pairs by key, in runs on disk when memory is short. It uses keys, columns, storage
 * and flows.
 */
@NullMarked
package dev.filbert.sort;

import org.jspecify.annotations.NullMarked;
