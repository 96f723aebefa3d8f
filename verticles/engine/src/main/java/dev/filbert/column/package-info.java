/**
 * Elements as columns: which of their parts are used, how those lie in arrays, and the generated
 * code that turns rows into elements and back. It uses serial and key.
 */
@NullMarked
package dev.filbert.column;

import org.jspecify.annotations.NullMarked;
