package dev.filbert.examples.nightly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.jdbc.testing.PostgresServer;
import dev.filbert.jdbc.testing.TestDatabase;
import dev.filbert.s3.testing.S3Server;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DuckDB makes the events, works out the sessions by itself, and reads the table's files. */
class NightlyTest {
  private static final List<String> DAYS = List.of("2026-03-28", "2026-03-29");
  private static final String COUNTRY = "case when id % 7 > 0 then 'C' || id % 7 else 'Åland' end";

  @TempDir Path folder;

  @Test
  void aKilledExecutorAndASecondRunChangeNothing() throws Exception {
    TestDatabase postgres = PostgresServer.get().newDatabase();
    postgres.execute(
        "create table customers as select id, %s as country from generate_series(0, 449) as id"
            .formatted(COUNTRY),
        "create table summary (day date, country text, sessions bigint, customers bigint,"
            + " cents bigint, primary key (day, country))");
    var duckDb = new TestDatabase("jdbc:duckdb:" + folder.resolve("check.db"));
    try (var s3 = new S3Server()) {
      String lake = s3.newBucket();
      putEvents(duckDb, s3, lake);
      List<ProcessHandle> others = ProcessHandle.current().children().toList();
      Filbert filbert = Filbert.start("local-cluster[2,1,384]").await();
      try {
        ProcessHandle executor =
            ProcessHandle.current()
                .children()
                .filter(child -> !others.contains(child))
                .findFirst()
                .orElseThrow();
        s3.faults()
            .inject(
                request -> request.is("PUT", ".parquet"),
                1,
                server -> {
                  executor.destroyForcibly();
                  executor.onExit().join();
                  return server.call();
                });
        for (String day : List.of(DAYS.get(0), DAYS.get(1), DAYS.get(0))) {
          Run run = filbert.newRun("nightly");
          var args = JsonObject.of("day", day, "lake", lake, "database", postgres.url());
          new Nightly().execute(run, args).await();
          run.close().await();
        }
        assertThat(executor.isAlive()).isFalse();
      } finally {
        filbert.close().await();
      }
      assertThat(s3.openUploads(lake)).isEmpty();
      copyTable(duckDb, s3, lake);
    }

    duckDb.execute(
        """
        create table expected as
        with known as (select *, %s as country from (select *, customer as id from events)
                       where customer < 450),
        marked as (select *, coalesce("at" > lag("at") over visits + interval 30 minute, true) as new
                   from known window visits as (partition by day, customer order by "at")),
        numbered as (select *, sum(new::int) over (partition by day, customer order by "at") as n
                     from marked)
        select day, customer, country, epoch(min("at")) as began, epoch(max("at")) as ended,
               sum(cents)::bigint as cents
        from numbered group by day, customer, country, n
        """
            .formatted(COUNTRY));
    assertThat(
            duckDb.rows(
                "select day, customer, country, epoch_us(began) / 1e6, epoch_us(ended) / 1e6, cents"
                    + " from stored order by all"))
        .hasSizeGreaterThan(5000)
        .isEqualTo(duckDb.rows("select * from expected order by all"));
    assertThat(postgres.rows("select * from summary"))
        .hasSize(14)
        .containsExactlyInAnyOrderElementsOf(
            duckDb.rows(
                "select day, country, count(*), count(distinct customer), sum(cents) from expected"
                    + " group by all"));
  }

  private void putEvents(TestDatabase duckDb, S3Server s3, String lake) throws IOException {
    duckDb.execute(
        """
        create table events as
        select i % 4 as file, day, (hash(i, 1) % 500)::bigint as customer,
               day + to_minutes((hash(i, 2) % 1440)::bigint) as "at", '/page/' || i % 90 as page,
               (hash(i, 3) % 5000)::bigint as cents
        from (select i, date '2026-03-28' + (i // 20000)::int as day from range(40000) as all_(i))
        """);
    for (String day : DAYS) {
      for (int file = 0; file < 4; file++) {
        Path events = folder.resolve(file + ".json.gz");
        duckDb.execute(
            """
            copy (select customer, strftime("at", '%%Y-%%m-%%dT%%H:%%M:%%SZ') as "at", page, cents
                  from events where day = '%s' and file = %d) to '%s' (format json, compression gzip)
            """
                .formatted(day, file, events));
        s3.put(lake + "/events/" + day + "/" + events.getFileName(), Files.readAllBytes(events));
      }
    }
  }

  /** Fills the table {@code stored} from the files that the log adds and does not remove. */
  private void copyTable(TestDatabase duckDb, S3Server s3, String lake) throws IOException {
    for (String key : s3.keys(lake + "/sessions/")) {
      Files.createDirectories(folder.resolve(key).getParent());
      Files.write(folder.resolve(key), s3.get(lake + "/" + key));
    }
    Path table = folder.resolve("sessions");
    String log = "read_ndjson_objects('" + table + "/_delta_log/*.json')";
    List<String> files =
        duckDb.rows(
            """
            select '''%s/' || path || '''' from (select json->>'$.add.path' as path from %s
              except select json->>'$.remove.path' from %2$s) where path is not null
            """
                .formatted(table, log));
    duckDb.execute(
        "create table stored as from read_parquet(%s, hive_partitioning = true)".formatted(files));
  }
}
