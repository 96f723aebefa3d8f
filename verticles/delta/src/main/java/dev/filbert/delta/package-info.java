/** Delta Lake tables, on disk and on S3. */
@NullMarked
package dev.filbert.delta;

import org.jspecify.annotations.NullMarked;
