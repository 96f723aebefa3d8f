package dev.filbert.generator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.filbert.Dataset;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class GeneratedProgramsTest {
  private static final int SEEDS = 500;
  private static final int QUERIES = 150;

  /** The members of {@link Run} that compute nothing. */
  private static final Set<String> NOT_OPERATORS =
      Set.of(
          "id",
          "defaultParallelism",
          "events",
          "result",
          "cancel",
          "cancelJob",
          "cancelStage",
          "killAttempt",
          "killStageAttempts",
          "close");

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void programsOverEveryOperatorAgreeWithTheModel() throws IOException {
    try (var generator = new Generator()) {
      for (int seed = 0; seed < SEEDS; seed++) {
        generator.check(seed).ifPresent(report -> fail(report));
      }

      assertThat(generator.tally())
          .containsKeys(
              "attempts that spilled",
              "attempts that failed",
              "tasks whose output was lost",
              "programs on " + Engine.CLUSTER);
      assertThat(operatorsMissingFrom(generator.called))
          .as("operators that no program calls; see Operator for where to add them")
          .isEmpty();
    }
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void programsOverTablesGiveTheSameAnswersWithTheOptimiser() throws IOException {
    try (var queries = new Queries()) {
      for (int seed = 0; seed < QUERIES; seed++) {
        queries.check(seed).ifPresent(report -> fail(report));
      }

      assertThat(queries.tally().get("programs that pruned columns")).isGreaterThan(QUERIES / 2);
      assertThat(queries.tally().get("programs that broadcast a side")).isGreaterThan(QUERIES / 4);
      assertThat(queries.tally().get("programs that skipped row groups"))
          .isGreaterThan(QUERIES / 8);
      assertThat(queries.tally())
          .allSatisfy((what, times) -> assertThat(times).as(what).isGreaterThan(QUERIES / 50));
    }
  }

  @Test
  void aFailureShrinksToTheStepsThatCauseIt() throws IOException {
    var losesRows =
        new Operator("loses rows", (s, d) -> s.givesEach(s.in.filter(pair -> false), rows -> rows));
    List<Recipe.Step> steps = new ArrayList<>();
    steps.add(new Recipe.Step(Sources.ALL.get(0), 0, 0, 4, 300, 0));
    for (Operator operator : List.of(Shuffles.ALL.get(0), losesRows, Actions.ALL.get(0))) {
      steps.add(new Recipe.Step(operator, steps.size() - 1, 0, 4, 0, 0));
    }
    var recipe = new Recipe(new Dialect(Kind.STRING, Kind.TENTHS, 30, true), Engine.TINY, steps);

    try (var generator = new Generator()) {
      assertThat(generator.check(recipe).orElseThrow())
          .contains("keys=LONG, values=LONG, spread=1, nulls=false")
          .containsSubsequence(
              "shrunk from 4 steps to 2", "parallelize([1 elements], 1)", "filter");
    }
  }

  /** The operators that are not among the methods. Each overload counts, an override does not. */
  private static List<String> operatorsMissingFrom(Set<Method> called) {
    List<String> signatures = called.stream().map(GeneratedProgramsTest::signature).toList();
    return Stream.of(Run.class, Dataset.class, PairDataset.class)
        .flatMap(type -> Stream.of(type.getDeclaredMethods()))
        .filter(method -> !method.isSynthetic() && !NOT_OPERATORS.contains(method.getName()))
        .map(GeneratedProgramsTest::signature)
        .filter(signature -> !signatures.contains(signature))
        .toList();
  }

  private static String signature(Method method) {
    return method.getName() + List.of(method.getParameterTypes());
  }
}
