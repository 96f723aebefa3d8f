package dev.filbert.examples.chaos;

import dev.filbert.examples.chaos.Ledger.Point;
import dev.filbert.examples.chaos.SubmitterChaos.Fault;
import dev.filbert.examples.chaos.SubmitterChaos.Round;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Each round asserts that the output equals a calm run's. */
class SubmitterChaosTest {
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void anotherNodeGoesOnAfterAPauseAndAKillWithinACommit() throws Exception {
    try (var chaos = new SubmitterChaos(folder, "2s")) {
      chaos.start();
      chaos.round(Fault.PAUSE_SUBMITTER, Point.POSTGRES, new Random(1));
      chaos.round(Fault.KILL_SUBMITTER, Point.DELTA, new Random(2));
    }
  }

  /** For {@code scripts/chaos}. */
  @Test
  @EnabledIfSystemProperty(named = "chaos.rounds", matches = "\\d+")
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void manyRounds() throws Exception {
    List<Fault> faults =
        Stream.of(System.getProperty("chaos.faults").split(" ")).map(Fault::valueOf).toList();
    long seed = Long.getLong("chaos.seed");
    System.out.println(
        "Seed " + seed + ". The nodes' logs are in " + folder + " until all is well.");
    List<Point> points = List.of(Point.values());
    var random = new Random(seed);
    List<Round> rounds = new ArrayList<>();
    try (var chaos = new SubmitterChaos(folder, "2s")) {
      chaos.start();
      for (int i = 0; i < Integer.getInteger("chaos.rounds"); i++) {
        Point point = points.get(i / faults.size() % points.size());
        rounds.add(chaos.round(faults.get(i % faults.size()), point, random));
        System.out.printf("%tT %4d %s%n", System.currentTimeMillis(), i + 1, rounds.get(i));
      }
    }
    List<Long> millis = rounds.stream().map(it -> it.wentOn().toMillis()).sorted().toList();
    System.out.printf(
        "%d rounds gave the calm run's output. Another node went on in %d ms (median), %d ms at"
            + " worst.%n",
        millis.size(), millis.get(millis.size() / 2), millis.get(millis.size() - 1));
  }
}
