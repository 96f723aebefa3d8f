package dev.filbert.column;

import dev.filbert.Source;
import java.io.IOException;

/** A split whose records the engine reads as columns. */
public interface TableSplit<T> extends Source.Split<T> {
  Class<T> record();

  /**
   * Whether reading is unobservable, so that a job may prune, skip and repeat it. If not, it is
   * given {@link Scan#EVERYTHING}.
   */
  boolean isPure();

  Batches open(Scan scan) throws IOException;

  @Override
  default Source.Records<T> open() throws IOException {
    return new BatchRecords<>(open(Scan.EVERYTHING));
  }
}
