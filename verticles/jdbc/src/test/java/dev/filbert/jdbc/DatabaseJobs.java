package dev.filbert.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.JobFailedException;
import dev.filbert.Run;
import dev.filbert.Sink;
import dev.filbert.TaskContext;
import dev.filbert.WriteId;
import dev.filbert.jdbc.testing.TestDatabase;
import io.vertx.core.Future;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.TimeZone;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** A run for each test, in a JVM whose clocks go forward in spring. */
abstract class DatabaseJobs {
  record Item(Long id, String name) {}

  private static final TimeZone ZONE = TimeZone.getDefault();

  static Filbert filbert;
  Run run;
  TestDatabase db;

  @BeforeAll
  static void startFilbert() {
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    filbert =
        Filbert.start(
                new FilbertOptions().setMaster("local[2,2]").set("scheduler.retry-delay", "1ms"))
            .await();
  }

  @AfterAll
  static void stopFilbert() {
    TimeZone.setDefault(ZONE);
    filbert.close().await();
  }

  @BeforeEach
  void openRun() {
    run = filbert.newRun("test");
  }

  @AfterEach
  void closeRun() {
    run.close().await();
  }

  <T> List<T> read(String sql, Class<T> record, Object... parameters) {
    return run.read(Jdbc.source(db.url(), sql, record, parameters)).collect().await();
  }

  Dataset<Item> ranges(String sql, String column, int partitions) {
    return run.read(Jdbc.source(db.url(), sql, Item.class).splitBy(column), partitions);
  }

  @SuppressWarnings("unchecked")
  <T> Future<Void> write(String table, T row) {
    return run.parallelize(List.of(row), 1)
        .write(Jdbc.sink(db.url(), table, (Class<T>) row.getClass()));
  }

  Dataset<Item> items(long from, long until) {
    return run.range(from, until, 3).map(id -> new Item(id, "n" + id));
  }

  /** Each first attempt fails after its last element. */
  static <T> Dataset<T> failingOnce(Dataset<T> dataset) {
    return dataset.mapPartitions(
        elements ->
            new Iterator<T>() {
              @Override
              public boolean hasNext() {
                if (!elements.hasNext() && TaskContext.get().attemptNumber() == 0) {
                  throw new IllegalStateException("first attempt");
                }
                return elements.hasNext();
              }

              @Override
              public T next() {
                return elements.next();
              }
            });
  }

  static AbstractThrowableAssert<?, ?> assertFails(Future<?> job, String... words) {
    return assertThatThrownBy(job::await)
        .isInstanceOf(JobFailedException.class)
        .hasMessageContainingAll(words);
  }

  /** On an empty table of items. */
  void assertOneTryCommitsAWrite() throws SQLException {
    JdbcSink<Item> sink = Jdbc.sink(db.url(), "items", Item.class);
    var first = new WriteId("abc", 1);
    var second = new WriteId("abc", 2);
    Sink<Item> overtaken =
        inputs -> {
          Sink.Output<Item, ?> output = sink.open(inputs, first);
          assertThat(sink.takeOver(second)).isFalse();
          return output;
        };
    assertFails(items(0, 3).write(overtaken), "taken over");

    items(3, 5).write((Sink<Item>) inputs -> sink.open(inputs, second)).await();
    assertFails(items(5, 6).write((Sink<Item>) inputs -> sink.open(inputs, second)), "taken over");
    assertThat(sink.takeOver(new WriteId("abc", 3))).isTrue();
    assertThat(sink.takeOver(new WriteId("abd", 3))).isFalse();
    assertThat(db.rows("select id from items order by id")).containsExactly("3", "4");
    db.execute("drop table filbert_writes_v1");
  }
}
