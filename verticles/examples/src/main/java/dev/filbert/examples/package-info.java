/** The built-in programs. Each is short enough to copy, and uses only what any user can. */
@NullMarked
package dev.filbert.examples;

import org.jspecify.annotations.NullMarked;
