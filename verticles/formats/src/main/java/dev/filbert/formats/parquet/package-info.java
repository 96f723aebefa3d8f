/**
 * Parquet. Start at {@code ParquetBatches}, which reads, and {@code ParquetFormat}, which writes.
 * It uses {@code row}, and no other format.
 */
@NullMarked
package dev.filbert.formats.parquet;

import org.jspecify.annotations.NullMarked;
