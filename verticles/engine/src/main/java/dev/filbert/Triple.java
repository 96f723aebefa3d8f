package dev.filbert;

import java.io.Serializable;

/** Three values, as a {@code cogroup} of three datasets gives them. */
public record Triple<A, B, C>(A first, B second, C third) implements Serializable {
  @Override
  public String toString() {
    return "(" + first + "," + second + "," + third + ")";
  }
}
