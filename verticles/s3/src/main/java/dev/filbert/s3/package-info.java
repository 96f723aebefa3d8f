/** Paths that start with s3://, for every source and sink. */
@NullMarked
package dev.filbert.s3;

import org.jspecify.annotations.NullMarked;
