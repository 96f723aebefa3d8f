package dev.filbert.benchmarks.tables;

import static java.util.stream.Collectors.joining;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.duckdb.DuckDBAppender;

/** Makes the files that a folder of tables lacks. DuckDB writes them all. */
final class Generator {
  private static final String PAYMENTS =
      """
      select i as id,
        make_timestamp(1735689600000000 + i * (31536000000000 // %1$d)
          + (draw(i, 1) %% 60000000)::bigint)::timestamptz as created_at,
        case when draw(i, 2) %% 10 < 8
          then created_at::timestamp + to_seconds((draw(i, 3) %% 259200)::bigint) end as settled_at,
        (draw(i, 4) %% %2$d)::bigint as merchant_id,
        ((draw(i, 5) %% 100000)::decimal(12, 0) * 0.01)::decimal(12, 2) as amount,
        case when draw(i, 6) %% 4 > 0 then (amount * 0.029)::decimal(12, 4) end as fee,
        ['EUR', 'USD', 'GBP', 'JPY', 'BRL'][1 + (draw(i, 7) %% 5)::int] as currency,
        case when settled_at is not null then 'settled'
          when draw(i, 8) %% 3 = 0 then 'declined' else 'pending' end as status,
        case when draw(i, 9) %% 8 > 0
          then chr(65 + (draw(i, 10) %% 20)::int) || chr(65 + (draw(i, 11) %% 6)::int) end as country,
        'https://shop.example.com/catalogue/' || md5((draw(i, 12) %% (4 * %2$d))::text)
          || '/checkout?source=newsletter' as page,
        'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/'
          || (90 + draw(i, 13) %% 50) || '.0.' || (draw(i, 14) %% 20) || ' Safari/537.36' as browser,
        md5(i::text) as reference,
        case when draw(i, 15) %% 5 = 0
          then repeat('Bitte an der Tür abgeben. ', 1 + (draw(i, 16) %% 8)::int) || i end as note
      from range(%1$d) as numbers(i)
      """;

  private static final String MERCHANTS =
      """
      select i as id,
        'Merchant ' || md5(i::text) || ' and partners' as name,
        case when draw(i, 1) %% 20 > 0 then 'Category ' || (draw(i, 2) %% 200) end as category,
        date '2015-01-01' + (draw(i, 3) %% 3650)::int as joined,
        draw(i, 4) %% 3 = 0 as verified
      from range(%d) as numbers(i)
      """;

  private final Tables tables;
  private final DuckDb db;

  private Generator(Tables tables, DuckDb db) {
    this.tables = tables;
    this.db = db;
  }

  static void complete(Tables tables) throws IOException, SQLException {
    // On disk, since a large table does not fit in memory.
    Path database = Files.createDirectories(tables.folder()).resolve("loading.duckdb");
    Files.deleteIfExists(database);
    try (var db = new DuckDb(database.toString())) {
      db.execute("set memory_limit = '2GB'");
      new Generator(tables, db).writeAll();
    } finally {
      Files.deleteIfExists(database);
    }
  }

  private void writeAll() throws IOException, SQLException {
    for (TpchTable<?> table : TpchTable.getTables()) {
      String file = table.getTableName() + ".parquet";
      if (!Files.exists(tables.folder().resolve(file))) {
        load(table);
        write(file, "from loaded", "parquet");
      }
    }
    String orders = "from " + DuckDb.literal(tables.file("orders.parquet"));
    write("orders.csv", orders, "csv");
    write("orders.jsonl", orders, "json");
    // A hash of two arguments would make the columns depend on each other.
    db.execute("create macro draw(i, n) as hash(i * 100 + n)");
    long payments = Math.round(3_000_000 * tables.scale());
    long merchants = Math.round(50_000 * tables.scale());
    String zstandard = "parquet, compression zstd";
    write("payments.parquet", PAYMENTS.formatted(payments, merchants), zstandard);
    write("merchants.parquet", MERCHANTS.formatted(merchants), zstandard);
  }

  private <E extends TpchEntity> void load(TpchTable<E> table) throws SQLException {
    List<TpchColumn<E>> columns = table.getColumns();
    db.execute(
        columns.stream()
            .map(column -> column.getSimplifiedColumnName() + " " + column.getType().getBase())
            .collect(joining(", ", "create or replace table loaded (", ")"))
            .replace("IDENTIFIER", "BIGINT"));
    try (DuckDBAppender appender = db.appender("loaded")) {
      for (E row : table.createGenerator(tables.scale(), 1, 1)) {
        appender.beginRow();
        for (TpchColumn<E> column : columns) {
          switch (column.getType().getBase()) {
            case IDENTIFIER -> appender.append(column.getIdentifier(row));
            case INTEGER -> appender.append(column.getInteger(row));
            case DOUBLE -> appender.append(column.getDouble(row));
            case DATE -> appender.appendEpochDays(column.getDate(row));
            case VARCHAR -> appender.append(column.getString(row));
          }
        }
        appender.endRow();
      }
    }
  }

  private void write(String name, String query, String format) throws IOException, SQLException {
    Path file = tables.folder().resolve(name);
    if (!Files.exists(file)) {
      System.err.println("Writing " + file);
      Path partial = file.resolveSibling("partial");
      db.execute("copy (%s) to %s (format %s)".formatted(query, DuckDb.literal(partial), format));
      Files.move(partial, file);
    }
  }
}
