/**
 * Filbert's public API: start a {@link dev.filbert.Filbert}, open a {@link dev.filbert.Run}, and
 * transform its {@link dev.filbert.Dataset}s. It uses no part of the engine.
 */
@NullMarked
package dev.filbert;

import org.jspecify.annotations.NullMarked;
