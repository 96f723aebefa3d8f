/**
 * Moves pairs from map tasks to reducers, and holds the tables and sorters on either side, which
 * spill when their fixed working memory is full. It uses serialisation and storage.
 */
@NullMarked
package dev.filbert.shuffle;

import org.jspecify.annotations.NullMarked;
