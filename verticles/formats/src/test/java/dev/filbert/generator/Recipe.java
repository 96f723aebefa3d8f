package dev.filbert.generator;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A program as plain data, which a seed makes and a failure shrinks. */
record Recipe(Dialect dialect, Engine engine, List<Step> steps) {
  private static final int SEEDS_PER_CLUSTER_SEED = 100;

  /**
   * @param input the earlier step whose dataset it works on, like {@code other}
   * @param n a small count, such as of partitions
   * @param size the number of rows, if it is a source
   * @param choices the digits from which it takes all else; 0 is the plainest
   */
  record Step(Operator operator, int input, int other, int n, int size, long choices) {
    private Step reading(int newInput, int newOther) {
      return new Step(operator, newInput, newOther, n, size, choices);
    }

    private Stream<Step> simpler() {
      return Stream.of(
              Stream.of(size / 8, size / 2, size * 7 / 8)
                  .map(fewer -> new Step(operator, input, other, n, fewer, choices)),
              Stream.of(1, Math.max(1, n - 1))
                  .map(fewer -> new Step(operator, input, other, fewer, size, choices)),
              Stream.of(new Step(operator, input, other, n, size, 0), reading(input, input)))
          .flatMap(steps -> steps);
    }
  }

  static Recipe of(long seed) {
    var random = new SplittableRandom(seed);
    var dialect =
        new Dialect(
            kind(random, Kind.Use.KEY, List.of(Kind.LONG, Kind.STRING)),
            kind(random, Kind.Use.VALUE, List.of(Kind.LONG, Kind.TENTHS, Kind.LONGS, Kind.BEAN)),
            pick(random, List.of(1, 4, 30, 30, 1000, 1000)),
            random.nextInt(3) == 0);
    Engine engine = pick(random, List.of(Engine.AMPLE, Engine.SMALL, Engine.TINY));
    List<List<Operator>> tables =
        List.of(Transformations.ALL, Shuffles.ALL, Hazards.ALL, Actions.ALL);
    int sources = random.nextInt(1, 3);
    List<Step> steps = new ArrayList<>();
    for (int i = 0, count = sources + random.nextInt(3, 12); i < count; i++) {
      int earlier = Math.max(1, i);
      steps.add(
          new Step(
              pick(random, i < sources ? Sources.ALL : pick(random, tables)),
              random.nextInt(4) == 0 ? random.nextInt(earlier) : earlier - 1,
              random.nextInt(earlier),
              random.nextInt(1, 5),
              i < sources ? random.nextInt(pick(random, List.of(4, 40, 40, 300, 300))) : 0,
              random.nextLong(Long.MAX_VALUE)));
    }
    boolean onCluster = seed % SEEDS_PER_CLUSTER_SEED == SEEDS_PER_CLUSTER_SEED - 1;
    return new Recipe(dialect, onCluster ? Engine.CLUSTER : engine, steps);
  }

  /** Recipes that are each simpler in one way, the boldest first. */
  Stream<Recipe> simpler() {
    Dialect d = dialect;
    return Stream.of(
            Stream.of(new Recipe(d, Engine.AMPLE, steps)),
            indexes().map(i -> without(steps.size() - 1 - i)).filter(Recipe::startsWithSource),
            Stream.of(
                    new Dialect(Kind.LONG, d.values(), d.spread(), d.nulls()),
                    new Dialect(d.keys(), Kind.LONG, d.spread(), d.nulls()),
                    new Dialect(d.keys(), d.values(), 1, d.nulls()),
                    new Dialect(d.keys(), d.values(), d.spread(), false))
                .map(plainer -> new Recipe(plainer, engine, steps)),
            indexes().flatMap(i -> steps.get(i).simpler().map(step -> with(i, step))))
        .flatMap(recipes -> recipes)
        .filter(recipe -> !recipe.equals(this))
        .distinct();
  }

  /** Those that read the dropped step read its input instead. */
  private Recipe without(int dropped) {
    List<Step> rest = new ArrayList<>(steps);
    int heir = rest.remove(dropped).input;
    int[] moved = indexes().mapToInt(i -> i == dropped ? heir : i > dropped ? i - 1 : i).toArray();
    rest.replaceAll(step -> step.reading(moved[step.input], moved[step.other]));
    return new Recipe(dialect, engine, rest);
  }

  private Recipe with(int index, Step step) {
    List<Step> changed = new ArrayList<>(steps);
    changed.set(index, step);
    return new Recipe(dialect, engine, changed);
  }

  private boolean startsWithSource() {
    return !steps.isEmpty() && Sources.ALL.contains(steps.get(0).operator);
  }

  private Stream<Integer> indexes() {
    return IntStream.range(0, steps.size()).boxed();
  }

  private static Kind kind(SplittableRandom random, Kind.Use use, List<Kind> common) {
    return pick(random, random.nextInt(3) == 0 ? common : Kind.all(use));
  }

  private static <T> T pick(SplittableRandom random, List<T> all) {
    return all.get(random.nextInt(all.size()));
  }
}
