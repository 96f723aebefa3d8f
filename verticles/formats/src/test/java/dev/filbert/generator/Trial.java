package dev.filbert.generator;

import dev.filbert.PairDataset;
import dev.filbert.Run;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One run of a program. Each program has two.
 *
 * <p>The reference run has ample memory, and no actions, caches or failures. It reads each dataset
 * once and checks it against the model, which goes on from the order that was seen.
 *
 * <p>The disturbed run has all of those, and the recipe's engine. Its actions must agree with the
 * model, and at its end every dataset must be what the reference run saw, bit for bit.
 */
final class Trial {
  private static final int PATIENCE_SECONDS = 60;

  /** A step's dataset, and what the reference run saw in it. */
  record Node(PairDataset<Object, Object> dataset, List<List<Row>> withBits) {
    List<List<Row>> partitions() {
      return withBits.stream().map(rows -> rows.stream().map(Row::withoutBits).toList()).toList();
    }
  }

  final Transcript transcript;
  private final Recipe recipe;
  private final Dialect dialect;
  final Scratch scratch;
  private final Trial reference;
  private final List<Node> nodes = new ArrayList<>();
  private final List<Runnable> runningJobs = new ArrayList<>();
  private final List<Runnable> lastChecks = new ArrayList<>();
  private Node current;
  private String stepName;

  /** {@code reference} is null for the reference run itself. */
  Trial(Recipe recipe, Transcript transcript, Scratch scratch, Trial reference) {
    this.recipe = recipe;
    dialect = recipe.dialect();
    this.transcript = transcript;
    this.scratch = scratch;
    this.reference = reference;
  }

  void perform(Run run) throws Exception {
    Run recording = transcript.recording(run);
    for (Recipe.Step step : recipe.steps()) {
      current = node(step.input());
      if (isDisturbed() || !step.operator().onlyDisturbs()) {
        stepName = "step " + (nodes.size() + 1) + ": " + step.operator().name();
        transcript.note(stepName + (step.size() > 0 ? ", " + step.size() + " rows" : ""));
        var scope = new Scope(this, recording, step, current, node(step.other()));
        step.operator().body().apply(scope, dialect);
      }
      nodes.add(current);
    }
    if (isDisturbed()) {
      awaitJobs();
      transcript.note("all datasets at once, against the reference run");
      nodes.stream().distinct().forEach(this::compareWithReference);
      awaitJobs();
      lastChecks.forEach(Runnable::run);
    }
  }

  boolean isDisturbed() {
    return reference != null;
  }

  boolean mayEvict() {
    return isDisturbed() && recipe.engine() != Engine.AMPLE;
  }

  void give(PairDataset<Object, Object> dataset, Consumer<List<List<Row>>> check) {
    if (isDisturbed()) {
      current = new Node(dataset, reference.nodes.get(nodes.size()).withBits);
    } else {
      var rows = Transcript.unrecorded(dataset).map(dialect::rowWithBits);
      current = new Node(dataset, await(rows.glom().collect()));
      check.accept(current.partitions());
    }
  }

  void giveAgain(PairDataset<Object, Object> dataset) {
    current = new Node(dataset, current.withBits);
  }

  <T> void expect(Future<T> job, Function<T, ?> reader, Object expected) {
    String what = "the result of " + stepName;
    runningJobs.add(() -> same(what, reader.apply(await(job)), expected));
  }

  /** Checks something once every dataset has been read whole. */
  void atEnd(Runnable check) {
    lastChecks.add(check);
  }

  void awaitJobs() {
    if (!runningJobs.isEmpty()) {
      transcript.note("await");
      runningJobs.forEach(Runnable::run);
      runningJobs.clear();
    }
  }

  static <T> T await(Future<T> job) {
    try {
      return job.await(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new AssertionError("A job hangs", e);
    }
  }

  static void same(String what, Object actual, Object expected) {
    if (!Objects.equals(actual, expected)) {
      String got = String.valueOf(actual);
      String right = String.valueOf(expected);
      int from = Math.max(0, Arrays.mismatch(got.toCharArray(), right.toCharArray()) - 60);
      String cut = from > 0 ? "..." : "";
      throw new AssertionError(
          "Wrong: %s%n  got   %s%.200s%n  right %s%.200s"
              .formatted(what, cut, got.substring(from), cut, right.substring(from)));
    }
  }

  private Node node(int index) {
    return nodes.isEmpty() ? new Node(null, List.of()) : nodes.get(index);
  }

  private void compareWithReference(Node node) {
    stepName = node.dataset + ".collect()";
    expect(
        node.dataset.collect(),
        pairs -> pairs.stream().map(dialect::rowWithBits).toList(),
        Scope.flat(node.withBits));
  }
}
