/**
 * Assembles the verticles into what a master names, or into a node. It is the top layer: it may use
 * every other, and {@code Filbert.start} finds it through {@code ServiceLoader}.
 */
@NullMarked
package dev.filbert.master;

import org.jspecify.annotations.NullMarked;
