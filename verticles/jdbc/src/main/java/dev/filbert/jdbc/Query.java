package dev.filbert.jdbc;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** SQL, with a value for each of its question marks. */
record Query(String sql, List<@Nullable Object> parameters) implements Serializable {
  static Query of(String sql, Object... parameters) {
    return new Query(sql, new ArrayList<>(List.of(parameters)));
  }

  /** A query of this one's rows. The {@code rest} follows the FROM clause, and takes the values. */
  Query select(String what, String rest, List<?> values) {
    List<@Nullable Object> all = new ArrayList<>(parameters);
    all.addAll(values);
    // The line break ends a comment.
    String inner = sql.stripTrailing().replaceFirst(";\\z", "") + "\n";
    return new Query("select " + what + " from (" + inner + ") q " + rest, all);
  }

  Query select(String what, String rest) {
    return select(what, rest, List.of());
  }
}
