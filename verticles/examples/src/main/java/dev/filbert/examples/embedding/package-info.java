/** The snippets of the docs on embedding Filbert and on its API. */
@NullMarked
package dev.filbert.examples.embedding;

import org.jspecify.annotations.NullMarked;
