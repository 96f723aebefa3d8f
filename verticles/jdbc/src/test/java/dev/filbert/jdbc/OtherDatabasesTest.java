package dev.filbert.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Dataset;
import dev.filbert.TaskContext;
import dev.filbert.jdbc.testing.TestDatabase;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Databases that share no snapshot, and have no COPY. */
@ParameterizedClass
@ValueSource(
    strings = {
      "jdbc:h2:%s",
      "jdbc:sqlite:%s?journal_mode=wal&synchronous=off&busy_timeout=60000",
      "jdbc:duckdb:%s"
    })
class OtherDatabasesTest extends DatabaseJobs {
  @Parameter String url;
  @TempDir Path folder;

  /** Spares an embedded database from starting for each connection. */
  private Connection kept;

  @BeforeEach
  void createItems() throws SQLException {
    db = new TestDatabase(url.formatted(folder.resolve("db")));
    kept = DriverManager.getConnection(db.url());
    db.execute("create table items (id bigint unique, name varchar(20))");
  }

  @AfterEach
  void leavesNoStagingTable() throws SQLException {
    assertThat(stagingTables()).isEmpty();
    kept.close();
  }

  private List<String> stagingTables() throws SQLException {
    List<String> names = new ArrayList<>();
    try (ResultSet tables = kept.getMetaData().getTables(null, null, "filbert%", null)) {
      while (tables.next()) {
        names.add(tables.getString("TABLE_NAME"));
      }
    }
    return names;
  }

  private JdbcSink<Item> sink() {
    return Jdbc.sink(db.url(), "items", Item.class);
  }

  @Test
  void retriedAttemptsAppendEachRowOnceAndRangesReadIt() {
    failingOnce(items(0, 6300)).write(sink()).await();
    db.execute("insert into items values (null, 'none')");

    for (String column : List.of("id", "name")) {
      var source = Jdbc.source(db.url(), "select * from items where name <> ?", Item.class, "n7");
      Dataset<Item> items = run.read(source.splitBy(column), 3);
      assertThat(failingOnce(items).collect().await()).hasSize(6300).doesNotHaveDuplicates();
      assertThat(items.map(item -> TaskContext.get().partitionId()).collect().await())
          .contains(0, 1, 2);
    }
  }

  @Test
  void upsertsAndOverwrites() {
    items(0, 2).write(sink()).await();
    List<Item> items =
        List.of(new Item(1L, "z"), new Item(2L, "z"), new Item(2L, "b"), new Item(1L, "a"));

    run.parallelize(items, 3).write(sink().upsert("id")).await();
    assertFails(run.parallelize(items, 3).write(sink().overwrite()), "failed");

    assertThat(db.rows("select * from items order by id")).containsExactly("0|n0", "1|a", "2|b");
    items(2, 4).write(sink().overwrite()).await();
    assertThat(db.rows("select * from items order by id")).containsExactly("2|n2", "3|n3");
  }

  @Test
  void aTableThatChangesUnderADatasetFailsTheJob() {
    items(0, 10).write(sink()).await();
    Dataset<Item> split = ranges("select * from items", "id", 2);
    Dataset<Item> whole = run.read(Jdbc.source(db.url(), "select * from items", Item.class));
    split.first().await();
    whole.count().await();

    db.execute("update items set id = -1 where id = 9");

    assertFails(split.count(), "rows changed while they were read");
    assertFails(whole.count(), "was read again");
  }

  @Test
  void valuesComeBackUnchangedOrAreRefused() {
    record Row(
        boolean flag,
        int small,
        double near,
        BigDecimal price,
        LocalDate born,
        LocalTime clock,
        LocalDateTime wall,
        Instant moment,
        UUID token,
        byte[] bytes,
        Thread.State state) {}
    record Price(BigDecimal price) {}
    db.execute(
        "create table t (flag boolean, small smallint, near double precision, price decimal(30, 2),"
            + " born date, clock time, wall timestamp, moment timestamp with time zone,"
            + " token uuid, bytes blob, state varchar(20))");
    var row =
        new Row(
            true,
            -7,
            0.1,
            new BigDecimal("12.25"),
            LocalDate.parse("2025-03-09"),
            LocalTime.parse("02:30:01"),
            LocalDateTime.parse("2025-03-09T02:30:00.000001"),
            Instant.parse("2025-11-02T06:30:00.5Z"),
            UUID.randomUUID(),
            new byte[] {0, -1},
            Thread.State.NEW);

    write("t", row).await();

    assertThat(read("select * from t where born = ?", Row.class, row.born()))
        .usingRecursiveComparison()
        .isEqualTo(List.of(row));
    record Moment(Instant moment) {}
    write("t", new Moment(null)).await();
    assertThat(read("select * from t where born is null", Moment.class))
        .containsExactly(new Moment(null));
    assertFails(write("t", new Price(new BigDecimal("0.12345678901234567890"))), "does not fit");
  }

  @Test
  void listsComeBackUnchanged() {
    record Row(List<Integer> numbers) {}
    db.execute(
        "create table t (numbers " + (url.contains("sqlite") ? "text" : "integer array") + ")");
    write("t", new Row(List.of(1, 2))).await();
    assertThat(read("select * from t", Row.class)).containsExactly(new Row(List.of(1, 2)));
  }

  @Test
  void theOutcomeOfABrokenCommitIsFoundOut() {
    for (FaultyDriver.Fault fault : FaultyDriver.Fault.values()) {
      var job =
          items(0, 5).write(Jdbc.sink(FaultyDriver.url(fault, db.url()), "items", Item.class));
      if (fault == FaultyDriver.Fault.LOSES_REPLY) {
        job.await();
      } else {
        assertFails(job, fault == FaultyDriver.Fault.LOSES_REQUEST ? "reset" : "rolled");
      }
      assertThat(FaultyDriver.struck).isTrue();
      assertThat(db.rows("select * from items")).hasSize(job.succeeded() ? 5 : 0);
      db.execute("delete from items");
    }
  }

  @Test
  void onlyOldStagingTablesAreSwept() throws SQLException {
    String young = "filbert_staging_v1_" + Instant.now().getEpochSecond() + "_a";
    db.execute(
        "create table \"filbert_staging_v1_1000_a\" (id int)",
        "create table \"" + young + "\" (id int)");

    items(0, 1).write(sink()).await();

    assertThat(stagingTables()).containsExactly(young);
    db.execute("drop table \"" + young + "\"");
  }

  @Test
  void onlyTheLatestTryCommitsAWrite() throws SQLException {
    assertOneTryCommitsAWrite();
  }
}
