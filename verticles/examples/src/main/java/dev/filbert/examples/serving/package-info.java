/** The snippets of the page on calls, downloads and logs. */
@NullMarked
package dev.filbert.examples.serving;

import org.jspecify.annotations.NullMarked;
