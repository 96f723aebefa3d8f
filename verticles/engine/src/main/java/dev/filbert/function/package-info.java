/**
 * The functions that datasets take. Each is serializable and may throw, so a plain lambda or method
 * reference will do.
 */
@NullMarked
package dev.filbert.function;

import org.jspecify.annotations.NullMarked;
