/** Lays out values as text for a terminal. It uses no other package. */
@NullMarked
package dev.filbert.text;

import org.jspecify.annotations.NullMarked;
