/** The dataset snippets that the README and the manual show. */
@NullMarked
package dev.filbert.examples.datasets;

import org.jspecify.annotations.NullMarked;
