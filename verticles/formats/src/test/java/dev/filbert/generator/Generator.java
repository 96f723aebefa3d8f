package dev.filbert.generator;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;

/** Tries the programs of seeds, on engines that it starts when they are first needed. */
final class Generator implements Seeds {
  private static final Duration SHRINKING_TIME = Duration.ofMinutes(1);

  private record Failure(Recipe recipe, String report) {}

  /** The members of the API that programs have called. */
  final Set<Method> called = new HashSet<>();

  private final Map<String, Integer> tally = new ConcurrentSkipListMap<>();
  private final Map<Engine, Filbert> engines = new EnumMap<>(Engine.class);
  private final Scratch scratch;

  Generator() throws IOException {
    scratch = new Scratch();
  }

  @Override
  public Map<String, Integer> tally() {
    return tally;
  }

  @Override
  public Optional<String> check(long seed) {
    return check(Recipe.of(seed))
        .map(
            report ->
                "Seed %d fails. Replay it with: scripts/generate 1 %1$d%n%s"
                    .formatted(seed, report));
  }

  Optional<String> check(Recipe recipe) {
    return attempt(recipe)
        .map(this::shrink)
        .map(
            failure ->
                "  // shrunk from %d steps to %d%n%s"
                    .formatted(
                        recipe.steps().size(), failure.recipe.steps().size(), failure.report));
  }

  @Override
  public void close() throws IOException {
    engines.values().forEach(filbert -> filbert.close().await());
    scratch.close();
  }

  private Failure shrink(Failure failure) {
    Instant deadline = Instant.now().plus(SHRINKING_TIME);
    Failure smallest = failure;
    for (Optional<Failure> next = Optional.of(failure); next.isPresent(); ) {
      smallest = next.get();
      next =
          smallest.recipe.simpler().toList().stream()
              .takeWhile(recipe -> Instant.now().isBefore(deadline))
              .flatMap(recipe -> attempt(recipe).stream())
              .findFirst();
    }
    return smallest;
  }

  private Optional<Failure> attempt(Recipe recipe) {
    Trial trial = null;
    for (Engine engine : new Engine[] {Engine.AMPLE, recipe.engine()}) {
      var transcript = new Transcript(called::add);
      trial = new Trial(recipe, transcript, scratch, trial);
      Run run = open(engine);
      try {
        trial.perform(run);
      } catch (Exception | AssertionError e) {
        if (isAllowedRefusal(recipe, e)) {
          count("programs refused by name");
          return Optional.empty();
        }
        String report =
            "  // %s%n  // %s%n%s%s%n"
                .formatted(engine, recipe.dialect(), transcript, withCauses(e));
        return Optional.of(new Failure(recipe, report));
      } finally {
        Trial.await(run.close());
      }
    }
    count("programs on " + recipe.engine());
    return Optional.empty();
  }

  private Run open(Engine engine) {
    Run run =
        engines
            .computeIfAbsent(engine, it -> Filbert.start(it.options(scratch.workFolder())).await())
            .newRun(new RunOptions().setName("generated").setParallelism(3));
    run.events(true).handler(this::count);
    return run;
  }

  private static boolean isAllowedRefusal(Recipe recipe, Throwable failure) {
    return recipe.dialect().values() == Kind.SCALING_RECORD
        && failure instanceof RuntimeException
        && failure.toString().contains(Specimens.Cents.class.getName());
  }

  static String withCauses(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure + (cause == null ? "" : "\nCaused by: " + withCauses(cause));
  }

  private void count(JsonObject event) {
    if (event.getString("type").equals("task-ended")) {
      count("attempts that " + event.getString("state"));
      if (event.getJsonObject("metrics", new JsonObject()).getLong("spilledBytes", 0L) > 0) {
        count("attempts that spilled");
      }
    } else if (event.getString("type").equals("task-resubmitted")) {
      count("tasks whose output was lost");
    }
  }

  private void count(String what) {
    tally.merge(what, 1, Integer::sum);
  }
}
