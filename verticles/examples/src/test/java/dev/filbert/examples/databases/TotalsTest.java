package dev.filbert.examples.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.jdbc.testing.PostgresServer;
import dev.filbert.jdbc.testing.TestDatabase;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;

class TotalsTest {
  @Test
  void theSnippetsSumADayAndArchiveTheTable() {
    TestDatabase db = PostgresServer.get().newDatabase();
    db.execute(
        "create table orders as select id, id % 2 as customer_id, id * 0.25 as amount,"
            + " date '2025-12-25' + id / 4 as day from generate_series(0, 7) id",
        "create table totals (customer_id int, day date, amount numeric, unique (customer_id,"
            + " day))",
        "create table archive (customer_id int, amount numeric)");
    Filbert filbert = Filbert.start("local[2]").await();
    try {
      Run run = filbert.newRun("totals");
      Totals.sumDay(run, db.url(), LocalDate.of(2025, 12, 25)).await();
      Totals.sumDay(run, db.url(), LocalDate.of(2025, 12, 25)).await();
      Totals.archive(run, db.url()).await();
    } finally {
      filbert.close().await();
    }

    assertThat(db.rows("table totals order by 1"))
        .containsExactly("0|2025-12-25|0.50", "1|2025-12-25|1.00");
    assertThat(db.rows("select count(*), sum(amount) from archive")).containsExactly("8|7.00");
  }
}
