/** A night's work on S3, Delta Lake and PostgreSQL. */
@NullMarked
package dev.filbert.examples.nightly;

import org.jspecify.annotations.NullMarked;
