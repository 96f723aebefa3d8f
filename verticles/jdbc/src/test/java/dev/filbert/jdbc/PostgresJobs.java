package dev.filbert.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.filbert.jdbc.testing.PostgresServer;
import dev.filbert.jdbc.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** An empty schema for each test, which must leave no staging table and no connection. */
abstract class PostgresJobs extends DatabaseJobs {
  static final String OTHERS =
      " from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"
          + " and application_name ilike 'filbert%'";

  private static TestDatabase shared;

  @BeforeEach
  void emptyDatabase() {
    shared = shared == null ? PostgresServer.get().newDatabase() : shared;
    db = shared;
    db.execute("drop schema public cascade", "create schema public");
  }

  @AfterEach
  void leavesNothing() {
    run.close().await();
    if (db != null) {
      assertThat(stagingTables()).isEmpty();
      awaitRows("select count(*)" + OTHERS, "0");
    }
  }

  List<String> stagingTables() {
    return db.rows("select tablename from pg_tables where tablename like 'filbert%'");
  }

  void awaitRows(String query, String... rows) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(db.rows(query)).containsExactly(rows));
  }

  void createItems(int rows) {
    db.execute(
        "create table items (id bigint primary key, name text)",
        "insert into items select n, 'n' || n from generate_series(0, " + (rows - 1) + ") n");
  }
}
