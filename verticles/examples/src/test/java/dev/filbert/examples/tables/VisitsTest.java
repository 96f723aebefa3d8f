package dev.filbert.examples.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.examples.tables.Visits.Visit;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VisitsTest {
  @Test
  void aDayThatIsWrittenAgainIsReplaced(@TempDir Path folder) {
    String table = folder.toString();
    var day = LocalDate.of(2025, 12, 25);
    var home = new Visit(day, "home", 3);
    var both = List.of(home, new Visit(day, "shop", 1), new Visit(day.plusDays(1), "home", 2));
    Filbert filbert = Filbert.start("local[2]").await();
    try {
      Run run = filbert.newRun("visits");
      Visits.replaceDays(run.parallelize(both), table).await();
      Visits.replaceDays(run.parallelize(List.of(home)), table).await();

      assertThat(Visits.pagesSeen(run, table, day).await()).isEqualTo(1);
      assertThat(Visits.pagesSeen(run, table, day.plusDays(1)).await()).isEqualTo(1);
    } finally {
      filbert.close().await();
    }
  }
}
