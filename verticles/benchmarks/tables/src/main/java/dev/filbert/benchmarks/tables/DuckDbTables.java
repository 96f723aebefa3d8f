package dev.filbert.benchmarks.tables;

import static dev.filbert.benchmarks.tables.DuckDb.literal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Runs the SQL on DuckDB, over views of the files. It is told the columns of text files. */
public final class DuckDbTables implements TableEngine {
  private final DuckDb db = new DuckDb("");
  private final Tables tables;

  public DuckDbTables(Tables tables, String master, Map<String, String> settings)
      throws SQLException {
    this.tables = tables;
    // Every run reads the files.
    db.execute("set enable_external_file_cache = false");
    for (String table : Tables.NAMES) {
      view(table, "read_parquet(%s)", table + ".parquet");
    }
    String columns = "columns = {" + Tables.ORDERS.replaceAll("(\\w+) (\\w+)", "'$1': '$2'") + "}";
    view(
        "orders_csv",
        "read_csv(%s, auto_detect = false, header = true, " + columns + ")",
        "orders.csv");
    view("orders_json", "read_ndjson(%s, " + columns + ")", "orders.jsonl");
  }

  private void view(String name, String reader, String file) throws SQLException {
    db.execute("create view " + name + " as from " + reader.formatted(literal(tables.file(file))));
  }

  @Override
  public List<?> answer(Query query) throws IOException, SQLException {
    return db.query(query.sql(tables));
  }

  @Override
  public void rewrite(Path output) throws IOException, SQLException {
    Path file = Files.createDirectory(output).resolve("part-0.parquet");
    db.execute("copy (%s) to %s".formatted(Query.REWRITE.sql(tables), literal(file)));
  }

  @Override
  public void close() throws SQLException {
    db.close();
  }
}
