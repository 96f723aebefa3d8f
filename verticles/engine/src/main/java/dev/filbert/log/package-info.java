/**
 * Takes what programs and tasks print, in a process that is Filbert's own, and keeps it within
 * bounds. It knows nothing of runs, or of where the lines go.
 */
@NullMarked
package dev.filbert.log;

import org.jspecify.annotations.NullMarked;
