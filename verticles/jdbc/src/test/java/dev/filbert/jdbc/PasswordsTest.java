package dev.filbert.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.filbert.jdbc.testing.PostgresServer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PasswordsTest extends DatabaseJobs {
  private final List<String> shown = new CopyOnWriteArrayList<>();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://127.0.0.1:PORT/postgres?user=filbert&password=hunter2",
        "jdbc:postgresql://127.0.0.1:PORT/postgres?password=hunter2%&user=filbert",
        "jdbc:postgresql://127.0.0.1:PORT/a/b?password=a;hunter2",
        "jdbc:postgresql://127.0.0.1:PORT?password=hunter2",
        "jdbc:postgresql://me:hunter2@127.0.0.1:PORT/postgres",
        "jdbc:postgresql://127.0.0.1:PORT/postgres;password=hunter2",
        "postgresql://me:hunter2@127.0.0.1:PORT/postgres",
        "jdbc:h2:relative;USER=me;PASSWORD=hunter2",
        "jdbc:h2:mem:a;PASSWORD=hunter2;broken",
        "jdbc:none://me:hunter2-a=b;hunter2@127.0.0.1/db",
        "jdbc:none://127.0.0.1:1/db?user=me@home&password=hunter2",
        "jdbc:none://127.0.0.1;user=me;a=b:c;password=a@hunter2",
        "jdbc:none://me:a?hunter2@127.0.0.1/db",
        "jdbc:none://127.0.0.1/db?user=me&password=a@hunter2",
        "jdbc:none:thin:me/hunter2@127.0.0.1:1:db",
        "jdbc:none://127.0.0.1;pwd={a;hunter2}"
      })
  void aFailedConnectionShowsNoPassword(String pattern) {
    String url =
        pattern.contains("PORT")
            ? pattern.replace("PORT", "" + PostgresServer.get().port())
            : pattern;
    Logger driverLog = Logger.getLogger("org.postgresql");
    var handler = new Recorder();
    driverLog.setLevel(Level.FINE);
    driverLog.addHandler(handler);
    try {
      show(
          catchThrowable(() -> run.read(Jdbc.source(url, "select 1", Item.class)).count().await()));
      show(catchThrowable(() -> items(0, 1).write(Jdbc.sink(url, "t", Item.class)).await()));
    } finally {
      driverLog.removeHandler(handler);
      driverLog.setLevel(null);
    }
    assertThat(shown).noneMatch(text -> text.contains("hunter2"));
  }

  @Test
  void plansAndEventsShowNoPassword() {
    db = PostgresServer.get().newDatabase();
    var source = Jdbc.source(db.url(), "select 1 / 0 as id, '' as name", Item.class);
    var ended = new CompletableFuture<Void>();
    run.events(true).endHandler(ended::complete).handler(event -> shown.add(event.encode()));

    shown.add(run.read(source).explain().await());
    shown.add(source + " " + Jdbc.sink(db.url(), "t", Item.class));
    show(catchThrowable(() -> run.read(source).count().await()));
    run.close().await();
    ended.join();

    assertThat(shown)
        .anyMatch(text -> text.startsWith("{") && text.contains("division by zero"))
        .noneMatch(text -> text.contains(PostgresServer.PASSWORD));
  }

  @Test
  void aMissingDriverIsExplained() {
    var source = Jdbc.source("jdbc:none://127.0.0.1/db?password=x1", "select 1", Item.class);
    assertFails(
        run.read(source).count(), "Cannot connect to jdbc:none://127.0.0.1/db:", "add the driver");
  }

  private void show(Throwable failure) {
    var trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    shown.add(trace.toString());
  }

  private final class Recorder extends Handler {
    @Override
    public void publish(LogRecord record) {
      shown.add(new SimpleFormatter().format(record));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
