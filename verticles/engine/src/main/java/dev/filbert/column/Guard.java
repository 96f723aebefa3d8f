package dev.filbert.column;

import java.util.function.Function;

/** Tells rows that cannot matter from their extents. Each is a record, which the codec carries. */
public interface Guard {
  Guard OPEN = new Open();

  /** False only if none of the rows can matter. It is given each component's extent, by name. */
  boolean mayHold(Function<String, Extent> extents);

  record Open() implements Guard {
    @Override
    public boolean mayHold(Function<String, Extent> extents) {
      return true;
    }
  }
}
