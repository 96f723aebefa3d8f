package dev.filbert.benchmarks.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A row of the benchmark. */
public enum Query {
  Q1,
  Q2,
  Q3,
  Q4,
  Q5,
  Q6,
  Q7,
  Q8,
  Q9,
  Q10,
  Q11,
  Q12,
  Q13,
  Q14,
  Q15,
  Q16,
  Q17,
  Q18,
  Q19,
  Q20,
  Q21,
  Q22,
  Q18_ORDERS,
  BRANDS,
  PAIRS,
  CSV,
  JSON,
  REWRITE,
  COUNTRIES,
  MARCH,
  PAGES,
  CATEGORIES;

  /** The queries of a name, which is a query's or a {@link Group}'s. */
  static List<Query> named(String name) {
    for (Group group : Group.values()) {
      if (group.name().equalsIgnoreCase(name)) {
        return List.copyOf(group.queries());
      }
    }
    for (Query query : values()) {
      if (query.toString().equalsIgnoreCase(name)) {
        return List.of(query);
      }
    }
    throw new IllegalArgumentException(
        "There is no row '%s'. Choose from ten, payments, tpch and %s."
            .formatted(name, Arrays.toString(values())));
  }

  /** The one text that serves both peers. */
  public String sql(Tables tables) throws IOException {
    try (InputStream file = requireNonNull(Query.class.getResourceAsStream("queries.sql"))) {
      String rest = new String(file.readAllBytes(), UTF_8).split("-- name: " + this + "\\R")[1];
      return rest.split("-- name:")[0].strip().replace("$scale", "" + tables.scale());
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
