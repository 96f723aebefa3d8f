/**
 * {@code filbert inspect}: one pass over the data finds its types, which are printed as a record.
 * Dialects and values are left to the readers in {@code dev.filbert.formats}.
 */
@NullMarked
package dev.filbert.cli.inspect;

import org.jspecify.annotations.NullMarked;
