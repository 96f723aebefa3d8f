package dev.filbert.bytecode;

import dev.filbert.column.Guard;
import java.util.List;

/** Makes guards. */
public final class Guards {
  private Guards() {}

  /** Holds where each of them does. It is {@link Guard#OPEN} if they all are. */
  public static Guard all(List<Guard> guards) {
    return Guard.OPEN;
  }

  /** Holds where some value of the column, not null, may lie within the bounds, inclusive. */
  public static Guard between(String column, Object least, Object greatest) {
    return Guard.OPEN;
  }
}
