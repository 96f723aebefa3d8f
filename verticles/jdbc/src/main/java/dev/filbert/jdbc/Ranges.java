package dev.filbert.jdbc;

import static java.util.stream.Collectors.joining;

import dev.filbert.formats.row.Kind;
import java.io.Serializable;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cuts a query into ranges of one column, which together have each of its rows once. */
final class Ranges {
  /** {@code rows} is how many it must have, where no snapshot sees to that. */
  record Range(Query query, @Nullable Long rows) implements Serializable {}

  /** A bound that was read as text, and may be of another type, such as an enum. */
  record Text(String text) implements Serializable {}

  private final Database db;
  private final Query query;
  private final SqlColumn column;
  private final String name;
  private final String wanted;
  private final String order;

  Ranges(Database db, Query query, Class<?> record, String splitColumn) throws SQLException {
    this.db = db;
    this.query = query;
    List<SqlColumn> columns = db.describe(query);
    column = columns.get(SqlColumn.indexOf(splitColumn, columns));
    name = db.quote(column.name());
    List<SqlColumn> bound =
        Arrays.stream(Rows.bind(record, columns))
            .filter(i -> i >= 0)
            .mapToObj(columns::get)
            .toList();
    wanted = list(bound.stream());
    // The other columns settle ties, which would else follow the plan of the moment.
    order = list(Stream.concat(Stream.of(column), bound.stream().filter(SqlColumn::hasOrder)));
  }

  private String list(Stream<SqlColumn> columns) {
    return columns.map(it -> db.quote(it.name())).distinct().collect(joining(", "));
  }

  List<Range> cut(int partitions, boolean counted) throws SQLException {
    List<Object> bounds = partitions == 1 ? List.of() : bounds(partitions);
    long[] counts = counted && !bounds.isEmpty() ? count(bounds) : null;
    List<Range> ranges = new ArrayList<>();
    for (int i = 0; i <= bounds.size(); i++) {
      String where;
      if (bounds.isEmpty()) {
        where = "";
      } else if (i == 0) {
        // With an OR, an index no longer narrows the scan.
        where =
            "where " + name + " < ?" + (counted || hasNulls() ? " or " + name + " is null" : "");
      } else {
        where = "where " + name + " >= ?" + (i < bounds.size() ? " and " + name + " < ?" : "");
      }
      List<Object> own = bounds.subList(Math.max(0, i - 1), Math.min(bounds.size(), i + 1));
      ranges.add(
          new Range(
              query.select(wanted, where + " order by " + order, own),
              counts == null ? null : counts[i]));
    }
    return ranges;
  }

  private boolean hasNulls() throws SQLException {
    return !db.rows(query.select("1", "where " + name + " is null limit 1")).isEmpty();
  }

  /** Where each range but the first starts, in rising order. */
  private List<Object> bounds(int partitions) throws SQLException {
    if (column.kind() == Kind.LONG) {
      // An index gives these at once.
      var ends = db.rows(query.select("min(" + name + "), max(" + name + ")", "")).get(0);
      if (ends.stream().allMatch(end -> end instanceof Long || end instanceof Integer)) {
        var least = new BigInteger("" + ends.get(0));
        BigInteger span = new BigInteger("" + ends.get(1)).subtract(least).add(BigInteger.ONE);
        BigInteger parts = span.min(BigInteger.valueOf(partitions));
        return IntStream.range(1, parts.intValue())
            .<Object>mapToObj(
                i -> least.add(span.multiply(BigInteger.valueOf(i)).divide(parts)).longValue())
            .toList();
      }
    }
    Query starts =
        query
            .select(
                "%s as v, ntile(%s) over (order by %s) as tile".formatted(name, partitions, name),
                "where " + name + " is not null")
            .select(
                "distinct first_value(v) over (partition by tile order by v) as v", "order by 1");
    return db.rows(starts).stream()
        .skip(1)
        .map(row -> Objects.requireNonNull(row.get(0)))
        .map(bound -> bound instanceof String text ? new Text(text) : bound)
        .toList();
  }

  /** One statement sees one moment, so a row that later moves to another range is noticed. */
  private long[] count(List<Object> bounds) throws SQLException {
    String cases =
        IntStream.range(0, bounds.size())
            .mapToObj(i -> "when " + name + " < ? then " + i)
            .collect(joining(" "));
    String range =
        "case when %s is null then 0 %s else %s end".formatted(name, cases, bounds.size());
    Query numbered = query.select(range + " as n", "");
    numbered.parameters().addAll(0, bounds);
    long[] counts = new long[bounds.size() + 1];
    for (List<@Nullable Object> row : db.rows(numbered.select("n, count(*)", "group by n"))) {
      counts[Integer.parseInt("" + row.get(0))] = Long.parseLong("" + row.get(1));
    }
    return counts;
  }
}
