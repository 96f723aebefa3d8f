/**
 * {@link dev.filbert.formats.Csv}, {@link dev.filbert.formats.JsonLines} and {@link
 * dev.filbert.formats.Parquet} files, read into and written from Java records. It uses only the
 * engine's public API.
 */
@NullMarked
package dev.filbert.formats;

import org.jspecify.annotations.NullMarked;
