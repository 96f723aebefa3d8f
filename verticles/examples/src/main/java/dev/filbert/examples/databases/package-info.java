/** The snippets of the page on databases. */
@NullMarked
package dev.filbert.examples.databases;

import org.jspecify.annotations.NullMarked;
