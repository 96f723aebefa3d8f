/** The snippets of the page on Delta Lake. */
@NullMarked
package dev.filbert.examples.tables;

import org.jspecify.annotations.NullMarked;
