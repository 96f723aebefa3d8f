package dev.filbert.benchmarks.tables;

import dev.filbert.benchmarks.Entrant;
import java.util.Locale;
import java.util.Map;

/** An engine that reads tables. */
enum TableEntrant {
  FILBERT("tables.FilbertTables", Entrant.FILBERT),
  DUCKDB("tables.DuckDbTables", Entrant.PLAIN),
  SPARK_SQL("spark.SqlTables", Entrant.SPARK_SQL);

  private final String className;

  /** The entrant whose JVM flags this one needs. */
  final Entrant kin;

  TableEntrant(String className, Entrant kin) {
    this.className = "dev.filbert.benchmarks." + className;
    this.kin = kin;
  }

  TableEngine start(Tables tables, String master, Map<String, String> settings)
      throws ReflectiveOperationException {
    return Class.forName(className)
        .asSubclass(TableEngine.class)
        .getConstructor(Tables.class, String.class, Map.class)
        .newInstance(tables, master, settings);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
