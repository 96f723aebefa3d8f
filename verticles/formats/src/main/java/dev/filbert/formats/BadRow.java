package dev.filbert.formats;

import java.io.Serializable;

/**
 * A row that could not be read.
 *
 * @param line the line on which it starts, or in Parquet its row number; both count from 1
 * @param column the column at fault, or empty if it is the row as a whole
 * @param text the first 1,000 characters of the row, or empty in Parquet
 */
public record BadRow(String file, long line, String column, String problem, String text)
    implements Serializable {}
