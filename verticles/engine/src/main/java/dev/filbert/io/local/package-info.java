/**
 * The local disk as a file system, with the renames, locks and syncs of its commit. It uses only
 * {@code io.fs} and {@code concurrent}.
 */
@NullMarked
package dev.filbert.io.local;

import org.jspecify.annotations.NullMarked;
