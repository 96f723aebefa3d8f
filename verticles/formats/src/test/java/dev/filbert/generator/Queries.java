package dev.filbert.generator;

import static dev.filbert.generator.Trial.await;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.column.CodeThreshold;
import dev.filbert.formats.StageReports;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;

/** Tries the {@link Query} of each seed without the optimiser, and with one of its settings. */
final class Queries implements Seeds {
  private static final Map<String, String> OFF = Map.of("optimizer.enabled", "false");
  private static final List<Map<String, String>> SETTINGS =
      List.of(
          Map.of(),
          Map.of("optimizer.broadcast-size", "0"),
          Map.of("optimizer.broadcast-size", "2KiB"),
          Map.of("executor.memory", "32KiB", "executor.task-memory", "8KiB"));

  /** Loops are generated at once, midway, or never. */
  private static final List<Long> ROWS_BEFORE_CODE = List.of(0L, 100L, Long.MAX_VALUE);

  private final Map<String, Integer> tally = new TreeMap<>();
  private final Map<Map<String, String>, Filbert> engines = new HashMap<>();
  private final CodeThreshold threshold = new CodeThreshold();
  private final Scratch scratch = new Scratch();
  private final List<Tables.Table> tables;

  Queries() throws IOException {
    tables = Tables.write(open(OFF), scratch.newPath());
  }

  @Override
  public Optional<String> check(long seed) {
    var random = new Random(Row.mix(seed, 0));
    List<Long> steps = random.longs(1 + random.nextInt(6)).boxed().toList();
    Optional<String> failure = attempt(seed, steps);
    for (int i = steps.size() - 1; failure.isPresent() && steps.size() > 1 && i >= 0; i--) {
      List<Long> fewer = new ArrayList<>(steps);
      fewer.remove(i);
      Optional<String> smaller = attempt(seed, fewer);
      if (smaller.isPresent()) {
        failure = smaller;
        steps = fewer;
      }
    }
    return failure.map(
        report ->
            "Seed %d fails. Replay it with: scripts/generate --tables 1 %1$d%n%s"
                .formatted(seed, report));
  }

  @Override
  public Map<String, Integer> tally() {
    return tally;
  }

  @Override
  public void close() throws IOException {
    engines.values().forEach(filbert -> filbert.close().await());
    threshold.close();
    scratch.close();
  }

  private Optional<String> attempt(long seed, List<Long> steps) {
    Map<String, String> settings = SETTINGS.get((int) (seed % SETTINGS.size()));
    long rowsBeforeCode = ROWS_BEFORE_CODE.get((int) (seed % ROWS_BEFORE_CODE.size()));
    Run plain = open(OFF);
    Run optimised = open(settings);
    var reference = new Query(plain, tables);
    var query = new Query(optimised, tables);
    try {
      threshold.set(rowsBeforeCode);
      query.perform(steps, true);
      query.nodes.forEach(Query.Node::whole);
      threshold.set(Long.MAX_VALUE);
      reference.perform(steps, false);
      for (int i = 0; i < steps.size(); i++) {
        Query.Node node = query.nodes.get(i);
        if (node.promise != Query.Promise.NOTHING) {
          node.promise.check(
              "d" + i + ", against the run without the optimiser",
              node.whole(),
              reference.nodes.get(i).whole());
        }
      }
      var stages = StageReports.of(engines.get(settings), optimised);
      count("pruned columns", query.pruned);
      count("skipped files", stages.skipped("files") > 0);
      count("skipped row groups", stages.skipped("rowGroups") > 0);
      count("dropped rows by key", stages.skipped("rows") > 0);
      count("broadcast a side", stages.joins().contains("broadcast"));
      count("joined by key", stages.joins().contains("by key"));
      return Optional.empty();
    } catch (Exception | AssertionError e) {
      return Optional.of(
          "  // %s, code after %d rows%s%n%s%n"
              .formatted(settings, rowsBeforeCode, query.transcript, Generator.withCauses(e)));
    } finally {
      await(plain.close());
      await(optimised.close());
    }
  }

  private Run open(Map<String, String> settings) {
    return engines
        .computeIfAbsent(settings, this::start)
        .newRun(new RunOptions().setName("generated").setParallelism(3));
  }

  private Filbert start(Map<String, String> settings) {
    var options = new FilbertOptions().setMaster("local[2]").set("work-dir", scratch.workFolder());
    settings.forEach(options::set);
    return Filbert.start(options).await();
  }

  private void count(String what, boolean happened) {
    tally.merge("programs that " + what, happened ? 1 : 0, Integer::sum);
  }
}
