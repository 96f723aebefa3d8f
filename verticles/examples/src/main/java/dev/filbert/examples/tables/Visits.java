package dev.filbert.examples.tables;

import dev.filbert.Dataset;
import dev.filbert.Run;
import dev.filbert.delta.Delta;
import io.vertx.core.Future;
import java.time.LocalDate;

/** Keeps a table of page views by day. */
final class Visits {
  private Visits() {}

  record Visit(LocalDate day, String page, long views) {}

  static Future<Void> replaceDays(Dataset<Visit> visits, String table) {
    return visits.write(Delta.sink(table, Visit.class).partitionBy("day").replacePartitions());
  }

  static Future<Long> pagesSeen(Run run, String table, LocalDate day) {
    return run.read(Delta.source(table, Visit.class)).filter(v -> v.day().equals(day)).count();
  }
}
