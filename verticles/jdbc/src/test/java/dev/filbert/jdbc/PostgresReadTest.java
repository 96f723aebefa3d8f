package dev.filbert.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.TaskContext;
import dev.filbert.jdbc.testing.TestDatabase;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresReadTest extends PostgresJobs {
  @Test
  void rangesHoldNullsAndBothEndsOfALong() {
    createItems(0);
    assertThat(ranges("select * from items", "id", 4).collect().await()).isEmpty();
    db.execute(
        "create table edges (id bigint, name text)",
        "insert into edges values (null, 'a'), (null, 'b'), (0, 'c'), (-1, 'd'),"
            + " (-9223372036854775808, 'e'), (9223372036854775807, 'f')");

    Dataset<Item> edges = ranges("select * from edges -- all", "id", 4);

    assertThat(edges.map(Item::name).collect().await())
        .containsExactly("e", "a", "b", "d", "c", "f");
    assertThat(ranges("select * from edges where id is null;", "ID", 4).count().await())
        .isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id::int",
        "id / 7.0",
        "(id / 7.0)::real",
        "case when id > 90 then 'NaN' else id::float8 end",
        "date '2025-03-01' + id::int",
        "timestamp '2025-03-09 02:00' + id * interval '1 s'",
        "timestamptz '2025-11-02 05:30Z' + id * interval '1 min'",
        "name",
        "md5(name)::uuid",
        "(enum_range(null::mood))[id % 4 + 1]"
      })
  void anySortableColumnSplits(String key) {
    createItems(100);
    db.execute("create type mood as enum ('z', 'y', 'x', 'w')");
    String sql = "select *, case when id %% 10 <> 3 then %s end as \"Split Key\" from items";

    Dataset<Item> items = ranges(sql.formatted(key), "splitKey", 3);

    assertThat(items.collect().await())
        .containsExactlyInAnyOrderElementsOf(items(0, 100).collect().await());
    assertThat(items.map(item -> TaskContext.get().partitionId()).collect().await())
        .contains(0, 1, 2);
  }

  @Test
  void aRowThatMovesDuringARetriedReadAppearsOnce() {
    createItems(100);
    TestDatabase other = db;
    Dataset<Item> moving =
        ranges("select * from items", "id", 4)
            .map(
                item -> {
                  if (item.id() == 0 && TaskContext.get().attemptNumber() == 0) {
                    other.execute("update items set id = -1 where id = 99");
                    throw new IllegalStateException("first attempt");
                  }
                  return item;
                });

    assertThat(moving.collect().await()).isEqualTo(items(0, 100).collect().await());
    assertThat(db.rows("select min(id) from items")).containsExactly("-1");
  }

  @Test
  void tiesKeepTheirOrderWhenThePlanChanges() {
    db.execute(
        "create table ties as select n % 3 as id, md5(n::text) as name from generate_series(1,"
            + " 3000) n");
    Dataset<Item> ties = ranges("select * from ties", "id", 2);
    List<Item> first = ties.collect().await();

    db.execute("create index on ties (id, name desc)", "delete from ties", "vacuum analyze ties");

    assertThat(ties.collect().await()).hasSize(3000).isEqualTo(first);
  }

  @Test
  void anUnsplitQueryKeepsItsOrderAndItsSnapshot() {
    createItems(5);
    Dataset<Item> items =
        run.read(Jdbc.source(db.url(), "select * from items order by id desc", Item.class));
    assertThat(items.first().await().id()).isEqualTo(4);

    db.execute("delete from items");

    assertThat(items.map(Item::id).collect().await()).containsExactly(4L, 3L, 2L, 1L, 0L);
  }

  @Test
  void scansAreNeitherSharedNorParallel() {
    record Settings(boolean shared, int workers) {}
    String sql =
        "select current_setting('synchronize_seqscans')::bool as shared,"
            + " current_setting('max_parallel_workers_per_gather') as workers";
    assertThat(read(sql, Settings.class)).containsExactly(new Settings(false, 0));
  }

  @Test
  void aQueryThatIsNotRepeatableFailsItsSecondJob() {
    Dataset<Item> shuffled =
        run.read(
            Jdbc.source(
                db.url(),
                "select id, '' as name from generate_series(1, 100) id order by random()",
                Item.class));
    shuffled.keyBy(Item::id).groupByKey().count().await();

    assertFails(shuffled.collect(), "was read again");
  }

  @Test
  void aLostSnapshotFailsTheJob() {
    createItems(10);
    Dataset<Item> items = ranges("select * from items", "id", 2);
    items.count().await();

    db.execute("select pg_terminate_backend(pid)" + OTHERS);
    awaitRows("select count(*)" + OTHERS, "0");

    assertFails(items.count(), "snapshot", "is gone");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "truncate parts",
        "drop table high",
        "alter table parts rename to old; create table parts as table old"
      })
  void aTableThatLosesItsFilesIsNotTakenForEmpty(String change) {
    db.execute(
        "create table parts (id bigint, name text) partition by range (id)",
        "create table low partition of parts for values from (0) to (5)",
        "create table high partition of parts for values from (5) to (10)",
        "insert into parts select generate_series(0, 9)");
    Dataset<Item> parts = ranges("select * from parts", "id", 2);
    db.execute("create table later partition of parts for values from (10) to (20)");
    parts.explain().await();
    db.execute("create table last partition of parts for values from (20) to (30)");
    assertThat(parts.take(1).await()).hasSize(1);

    db.execute(change);

    assertFails(parts.count(), "truncated, rewritten or replaced");
  }

  @Test
  void cancellingStopsTheStatement() {
    // The first rows come at once, so the driver is fetching, not executing.
    String sql =
        "select id, pg_sleep(case when id > 50 then 600 else 0 end)::text as name"
            + " from generate_series(1, 100) id";
    var job = run.read(Jdbc.source(db.url(), sql, Item.class)).count();
    String sleepers = "select count(*)" + OTHERS + " and wait_event = 'PgSleep'";
    awaitRows(sleepers, "1");

    run.cancel("enough", false);

    assertThatThrownBy(job::await).isInstanceOf(CancellationException.class);
    awaitRows(sleepers, "0");
  }

  @Test
  void parametersStayValues() {
    createItems(10);
    String hostile = "n1' or ''='";
    assertThat(read("select * from items where name = ?", Item.class, hostile)).isEmpty();
    var source =
        Jdbc.source(
            db.url(),
            "select * from items where id = any(?) and name is distinct from ? and name <> ?",
            Item.class,
            new long[] {1, 2, 8},
            null,
            "n2");
    assertThat(run.read(source.splitBy("id"), 2).map(Item::id).collect().await())
        .containsExactly(1L, 8L);
  }

  @Test
  void aQueryCannotWrite() {
    createItems(1);
    var source = Jdbc.source(db.url(), "delete from items returning *", Item.class);
    assertFails(run.read(source).count(), "read-only");
  }

  @Test
  void columnsBindAsInFiles() {
    record Loose(int orderId, Optional<String> note) {}
    assertThat(read("select 7 as order_id, 8 as other", Loose.class))
        .containsExactly(new Loose(7, Optional.empty()));
    assertFails(ranges("select 1 as id", "id", 2).count(), "no column 'name'");
    assertFails(ranges("select 1 as id, '' as name", "key", 2).count(), "'key'", "[id, name]");
    assertFails(ranges("select * from absent", "id", 2).count(), "\"absent\" does not exist");
  }
}
