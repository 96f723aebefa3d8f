/** Moves work between event loops and Filbert's own threads. It uses nothing but Vert.x. */
@NullMarked
package dev.filbert.concurrent;

import org.jspecify.annotations.NullMarked;
