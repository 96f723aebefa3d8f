package dev.filbert.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.TaskContext;
import dev.filbert.formats.Column;
import dev.filbert.jdbc.testing.PostgresServer;
import dev.filbert.jdbc.testing.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresWriteTest extends PostgresJobs {
  private static volatile CountDownLatch gate;

  private JdbcSink<Item> sink() {
    return Jdbc.sink(db.url(), "items", Item.class);
  }

  /** Its one task has begun to copy, and then waits at the gate. */
  private Dataset<Item> gated() {
    gate = new CountDownLatch(1);
    return run.range(100, 102, 1)
        .map(
            id -> {
              if (id == 101) {
                gate.await();
              }
              return new Item(id, "gated");
            });
  }

  private void awaitCopy() {
    awaitRows("select count(*)" + OTHERS + " and query like 'copy%'", "1");
  }

  @Test
  void anUpsertSetsSomeColumnsOfRowsThatNeedMore() {
    record Score(int id, int score) {}
    db.execute(
        "create table people (id int primary key, name text not null, score int)",
        "insert into people values (1, 'Ann', 0), (2, 'Bo', 0)");
    var sink = Jdbc.sink(db.url(), "people", Score.class).upsert("id");

    run.parallelize(List.of(new Score(1, 5), new Score(1, 7)), 2).write(sink).await();
    assertFails(
        run.parallelize(List.of(new Score(2, 9), new Score(3, 9)), 1).write(sink), "\"name\"");

    assertThat(db.rows("table people order by id")).containsExactly("1|Ann|7", "2|Bo|0");
  }

  @Test
  void anAttemptThatDiesAfterItsInsertIsNotPublished() {
    createItems(0);
    Dataset<Item> dying =
        items(0, 30)
            .mapPartitions(
                items -> {
                  var task = TaskContext.get();
                  task.addCompletionListener(
                      () -> {
                        if (task.attemptNumber() == 0) {
                          throw new IllegalStateException("after the insert");
                        }
                      });
                  return items;
                });

    dying.write(sink()).await();
    failingOnce(items(30, 30_000)).write(sink()).await();

    assertThat(db.rows("select count(*), count(distinct xmin::text) from items"))
        .containsExactly("30000|2");
  }

  @Test
  void aFailedOverwriteLeavesTheOldRowsAndTheIndex() {
    createItems(3);

    assertFails(items(10, 20).union(items(19, 25)).write(sink().overwrite()), "duplicate key");

    assertThat(db.rows("select id from items order by id")).containsExactly("0", "1", "2");
    assertThat(db.rows("select indexname from pg_indexes where tablename = 'items'"))
        .containsExactly("items_pkey");
  }

  @Test
  void aTableIsOverwrittenWithWhatWasReadFromIt() {
    createItems(10);
    Dataset<Item> old = ranges("table items", "id", 2);

    old.filter(item -> item.id() > 7).write(sink().overwrite()).await();

    assertThat(db.rows("select id from items order by id")).containsExactly("8", "9");
    assertThat(old.count().await()).isEqualTo(10);
    items(0, 0).write(sink().overwrite()).await();
    assertThat(db.rows("table items")).isEmpty();
  }

  @Test
  void ofTwoOverwritesAtOnceOneStays() throws Exception {
    createItems(1);
    try (Connection blocker = DriverManager.getConnection(db.url())) {
      blocker.setAutoCommit(false);
      blocker.createStatement().execute("select * from items for update");
      var first = items(10, 15).write(sink().overwrite());
      String waiting = "select count(*)" + OTHERS + " and wait_event_type = 'Lock'";
      awaitRows(waiting, "1");
      var second = items(20, 25).write(sink().overwrite());
      awaitRows(waiting, "2");
      blocker.rollback();
      first.await();
      second.await();
    }
    assertThat(db.rows("select min(id), count(*) from items")).containsExactly("20|5");
  }

  @Test
  void aFailureThatOnlyTheCommitFindsFailsTheJob() {
    db.execute("create table items (id bigint unique deferrable initially deferred, name text)");
    assertFails(items(0, 2).union(items(1, 3)).write(sink()), "duplicate key");
    assertThat(db.rows("table items")).isEmpty();
  }

  @Test
  void aQuietCommitIsNoProof() {
    createItems(0);
    String url = FaultyDriver.url(FaultyDriver.Fault.ROLLS_BACK_QUIETLY, db.url());
    assertFails(items(0, 5).write(Jdbc.sink(url, "items", Item.class)), "rolled the write back");
    assertThat(db.rows("table items")).isEmpty();
  }

  @Test
  void aCommitWhoseReplyIsLostCountsOnce() {
    db.execute("create table items (id bigint, name text)");
    String url = FaultyDriver.url(FaultyDriver.Fault.LOSES_REPLY, db.url());
    items(0, 5).write(Jdbc.sink(url, "items", Item.class)).await();
    assertThat(FaultyDriver.struck).isTrue();
    assertThat(db.rows("table items")).hasSize(5);
  }

  @Test
  void stagedRowsThatVanishFailTheJob() throws Exception {
    createItems(0);
    var job = items(0, 9).union(gated()).write(sink());
    awaitRows("select count(*) from pg_tables where tablename like 'filbert%'", "1");
    String staging = stagingTables().get(0);
    awaitRows("select count(*) from " + staging, "9");

    db.execute("delete from " + staging);
    gate.countDown();

    assertFails(job, "wrote 11 rows", "kept 2");
  }

  @Test
  void aCancelledWriteLeavesNothingEvenIfItsTaskHangs() {
    createItems(0);
    var job = gated().write(sink());
    awaitCopy();

    run.cancel("enough", false);

    assertThatThrownBy(job::await).isInstanceOf(CancellationException.class);
    assertThat(stagingTables()).isEmpty();
    gate.countDown();
    assertThat(db.rows("table items")).isEmpty();
  }

  @Test
  void aLiveJobsStagingTableIsNotSwept() {
    createItems(0);
    db.execute("create table filbert_staging_v1_of_mine (id int)");
    var slow = gated().write(sink());
    awaitCopy();

    items(0, 3).write(sink()).await();
    gate.countDown();
    slow.await();

    assertThat(db.rows("table items")).hasSize(5);
    db.execute("drop table filbert_staging_v1_of_mine");
  }

  @Test
  void upsertKeepsTheLastOfEqualKeys() {
    createItems(2);
    db.execute("alter table items add note text default 'new'", "update items set note = 'old'");
    List<Item> items =
        List.of(new Item(1L, "z"), new Item(2L, "z"), new Item(2L, "b"), new Item(1L, "a"));

    failingOnce(run.parallelize(items, 3)).write(sink().upsert("id")).await();

    assertThat(db.rows("table items order by id"))
        .containsExactly("0|n0|old", "1|a|old", "2|b|new");
    assertFails(
        run.parallelize(List.of(new Item(null, "")), 1).write(sink().upsert("id")),
        "column 'id'",
        "null");
  }

  @Test
  void whatCannotBeWrittenIsRefusedBeforeAnyTask() {
    db.execute(
        "create table items (id bigint, name text)",
        "create table narrow (id bigint)",
        "create table computed (id bigint, name text generated always as ('x') stored)");
    var touched = run.longAccumulator("touched");
    Dataset<Item> items =
        items(0, 3)
            .map(
                item -> {
                  touched.add(1);
                  return item;
                });

    assertFails(items.write(sink().upsert("id")), "no unique");
    assertFails(items.write(sink().upsert("key")), "'key'");
    assertFails(items.write(Jdbc.sink(db.url(), "absent", Item.class)), "'absent'", "must exist");
    assertFails(items.write(Jdbc.sink(db.url(), "narrow", Item.class)), "no column 'name'");
    assertFails(
        items.write(Jdbc.sink(db.url(), "computed", Item.class)), "\"name\" is a generated");
    assertThat(touched.value()).isZero();
    assertThatThrownBy(() -> sink().overwrite().upsert("id")).hasMessageContaining("not both");
  }

  @Test
  void otherColumnsGetTheirDefaults() {
    record Name(String name) {}
    db.execute(
        "create table items (id bigint generated always as identity, name text not null,"
            + " loud text generated always as (upper(name)) stored, rank int not null default 3)");

    write("items", new Name("a")).await();
    write("items", new Item(70L, "b")).await();

    assertThat(db.rows("table items order by id")).containsExactly("1|a|A|3", "70|b|B|3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Items|items",
        "MixedCase|\"MixedCase\"",
        "a.b|\"a.b\"",
        "My Schema.order|\"My Schema\".\"order\"",
        "\"My Schema\".\"a.\"\"b\"|\"My Schema\".\"a.\"\"b\"",
        "x\"; drop table ? %s {fn} --'|\"x\"\"; drop table ? %s {fn} --'\""
      })
  void namesAreQuoted(String names) {
    record Odd(int select, @Column("a\"); ? %s --") String odd) {}
    String table = names.split("\\|")[1];
    db.execute(
        "drop schema if exists \"My Schema\" cascade",
        "create schema \"My Schema\"",
        "create table " + table + " (\"Select\" int unique, \"a\"\"); ? %s --\" text)");
    List<Odd> rows = List.of(new Odd(1, "a"), new Odd(2, "b"));

    run.parallelize(rows, 1)
        .write(Jdbc.sink(db.url(), names.split("\\|")[0], Odd.class).upsert("select"))
        .await();

    var source = Jdbc.source(db.url(), "table " + table, Odd.class).splitBy("a\"); ? %s --");
    assertThat(run.read(source, 2).collect().await()).isEqualTo(rows);
  }

  @Test
  void anOrdinaryUserNeedsRightsInTheTablesSchemaOnly() {
    db.execute(
        "create user clerk password '" + PostgresServer.PASSWORD + "'",
        "create schema sales",
        "create table sales.items (id bigint, name text)",
        "create table sales.filbert_staging_v1_1_abc (id int)",
        "grant usage, create on schema sales to clerk",
        "grant select, insert on sales.items to clerk");
    TestDatabase admin = db;
    db = new TestDatabase(db.url().replace("user=filbert", "user=clerk"));

    items(0, 4).write(Jdbc.sink(db.url(), "sales.items", Item.class)).await();

    assertThat(ranges("table sales.items", "id", 2).count().await()).isEqualTo(4);
    db = admin;
    db.execute("drop table sales.filbert_staging_v1_1_abc");
  }

  @Test
  void onlyTheLatestTryCommitsAWrite() throws Exception {
    createItems(0);
    assertOneTryCommitsAWrite();
  }
}
