package dev.filbert.column;

import org.jspecify.annotations.Nullable;

/**
 * What is proved of one component in some rows. The bounds have the component's own type, boxed and
 * without its {@code Optional}, and need not occur. They say nothing of nulls or NaN, and a zero
 * stands for both zeros. Strings are bounded in the order of their code points.
 *
 * @param least null if unknown, as is {@code greatest}
 * @param mayHaveNull for an {@code Optional}, whether it may be empty
 */
public record Extent(
    @Nullable Object least, @Nullable Object greatest, boolean mayHaveNull, boolean mayHaveValue) {
  public static final Extent UNKNOWN = new Extent(null, null, true, true);

  /** For rows that all have this value, as under a {@code name=value} folder. */
  public static Extent of(@Nullable Object value) {
    return new Extent(value, value, value == null, value != null);
  }
}
