package dev.filbert.benchmarks.jdbc;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.benchmarks.jdbc.Orders.Order;
import dev.filbert.jdbc.Jdbc;

/** Filbert's programs, with no setting, each in a new run. */
public final class FilbertJdbc implements JdbcEngine {
  private final Filbert filbert = Filbert.start("local[2]").await();
  private final String url;

  public FilbertJdbc(String url) {
    this.url = url;
  }

  @Override
  public long read(String table, long rows) {
    Run run = filbert.newRun("read");
    var orders = run.read(Jdbc.source(url, "select * from " + table, Order.class).splitBy("id"));
    return orders.map(Orders::digest).fold(0L, Long::sum).eventually(run::close).await();
  }

  @Override
  public void write(String table, long rows) {
    Run run = filbert.newRun("write");
    var orders = run.range(0, rows, 2).map(Orders::withId);
    orders.write(Jdbc.sink(url, table, Order.class)).eventually(run::close).await();
  }

  @Override
  public void close() {
    filbert.close().await();
  }
}
