package dev.filbert.io;

import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** A format whose records have columns, so that {@link FileSink#partitionBy} can use it. */
public interface TableFormat<T> extends FileSink.Joinable<T> {
  /** The format that leaves these columns out of its files. It refuses names that do not fit. */
  TableFormat<T> partitionBy(List<String> names);

  /** What gives a record's {@link FolderNames folders}, joined by slashes. One thread uses it. */
  Function<T, String> folders();

  /** Whether the columns must be found in a pass over all records, before any is written. */
  boolean needsSurvey();

  /** What one partition shows of the columns. */
  Object survey(Iterator<T> records);

  /** The format with the columns that these partitions have shown. */
  TableFormat<T> surveyed(List<Object> findings);
}
