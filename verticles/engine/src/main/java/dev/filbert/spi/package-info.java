/** The hooks by which the public API reaches the engine without depending on it. */
@NullMarked
package dev.filbert.spi;

import org.jspecify.annotations.NullMarked;
