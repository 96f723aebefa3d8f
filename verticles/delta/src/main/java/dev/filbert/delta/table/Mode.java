package dev.filbert.delta.table;

/** What a write does with the rows that a table has already. */
public enum Mode {
  CREATE,
  APPEND,
  REPLACE_PARTITIONS,
  OVERWRITE;

  boolean removes() {
    return this == REPLACE_PARTITIONS || this == OVERWRITE;
  }
}
