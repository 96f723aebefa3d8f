package dev.filbert.jdbc;

import dev.filbert.formats.row.RecordShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Queries as sources, and tables as sinks. Components bind to columns as they do in files. */
public final class Jdbc {
  private Jdbc() {}

  /**
   * The rows of a query, as one partition unless {@link JdbcSource#splitBy} is given.
   *
   * @param parameters a value for each {@code ?}, which is bound and never pasted
   */
  public static <T> JdbcSource<T> source(
      String url, String sql, Class<T> record, @Nullable Object... parameters) {
    RecordShape.of(record);
    var query = new Query(sql, new ArrayList<>(Arrays.asList(parameters)));
    query
        .parameters()
        .replaceAll(it -> it instanceof Collection<?> all ? new ArrayList<>(all) : it);
    return new JdbcSource<>(new Url(url), query, record, null, null);
  }

  /**
   * Appends to a table that exists, in one transaction.
   *
   * @param table a name such as {@code orders}, {@code sales.orders} or {@code "a.b"."Orders"}
   */
  public static <T> JdbcSink<T> sink(String url, String table, Class<T> record) {
    RecordShape.of(record);
    return new JdbcSink<>(new Url(url), table, record, List.of(), false);
  }
}
