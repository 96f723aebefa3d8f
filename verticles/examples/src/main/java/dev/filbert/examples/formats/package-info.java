/** The snippets of the page on files and formats. */
@NullMarked
package dev.filbert.examples.formats;

import org.jspecify.annotations.NullMarked;
