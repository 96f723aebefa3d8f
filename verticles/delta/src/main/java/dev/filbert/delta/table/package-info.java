/**
 * A table's versions, and the writes and vacuums that change it. Kernel replays the log and spells
 * the commits; what may be committed, and when, is decided here.
 */
@NullMarked
package dev.filbert.delta.table;

import org.jspecify.annotations.NullMarked;
