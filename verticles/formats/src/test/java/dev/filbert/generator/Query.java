package dev.filbert.generator;

import static dev.filbert.generator.Trial.await;

import dev.filbert.Aggregate;
import dev.filbert.Aggregates;
import dev.filbert.Dataset;
import dev.filbert.LongAccumulator;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.StorageLevel;
import dev.filbert.function.Condition;
import dev.filbert.function.Mapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * One run of a program over tables. A step is a number, from which all its choices follow, so any
 * step can be left out. Jobs that each need a little of a dataset run first, and must agree with
 * the whole of it, which is collected last.
 */
final class Query {
  private static final int MAX_JOINED_ROWS = 3000;

  /** What is the same with any setting of the optimiser. */
  enum Promise {
    ORDER,
    ELEMENTS,
    /** It was made from the order after a join. Even so, all jobs of one run see one dataset. */
    NOTHING;

    Promise and(Promise other) {
      return compareTo(other) > 0 ? this : other;
    }

    void check(String what, List<?> actual, List<?> expected) {
      Trial.same(what, comparable(actual), comparable(expected));
    }

    private List<String> comparable(List<?> rows) {
      var texts = rows.stream().map(String::valueOf);
      return (this == ORDER ? texts : texts.sorted()).toList();
    }
  }

  /** {@code rows} is a rough guess, which keeps joins small. */
  final class Node {
    final Dataset<Sale> dataset;
    final Promise promise;
    private final long rows;
    private List<Sale> whole;

    Node(Dataset<Sale> dataset, Promise promise, long rows) {
      this.dataset = dataset;
      this.promise = promise;
      this.rows = rows;
    }

    List<Sale> whole() {
      if (whole == null) {
        whole = await(dataset.collect());
      }
      return whole;
    }

    private Node then(String name, Dataset<Sale> next) {
      note(name);
      return new Node(next, promise, rows);
    }

    private Node byPosition(String name, Dataset<Sale> next) {
      note(name);
      return new Node(next, promise == Promise.ORDER ? promise : Promise.NOTHING, rows);
    }
  }

  private interface Check {
    void run() throws Exception;
  }

  final List<Node> nodes = new ArrayList<>();
  final StringBuilder transcript = new StringBuilder();
  boolean pruned;
  private final List<Check> checks = new ArrayList<>();
  private final Run run;
  private final List<Tables.Table> tables;
  private Random random;

  Query(Run run, List<Tables.Table> tables) {
    this.run = run;
    this.tables = tables;
  }

  void perform(List<Long> steps, boolean withJobs) throws Exception {
    for (long step : steps) {
      random = new Random(step);
      transcript.append("%n  d%d =".formatted(nodes.size()));
      nodes.add(next(input()));
      for (int jobs = random.nextInt(3); withJobs && jobs > 0; jobs--) {
        job(nodes.get(nodes.size() - 1));
      }
    }
    nodes.get(nodes.size() - 1).whole();
    for (Check check : checks) {
      check.run();
    }
  }

  private Node input() {
    Node in = nodes.isEmpty() || random.nextInt(5) == 0 ? table() : earlier();
    return random.nextInt(3) > 0
        ? in
        : in.then("filter", in.dataset.filter(Sale.condition(random)));
  }

  private Node table() {
    Tables.Table table = Sale.pick(tables, random);
    int partitions = 1 + random.nextInt(4);
    note("read(" + table.name() + ", " + partitions + ")");
    return new Node(run.read(table.source(), partitions), Promise.ORDER, table.rows());
  }

  private Node earlier() {
    int index = random.nextInt(4) > 0 ? nodes.size() - 1 : random.nextInt(nodes.size());
    note("d" + index);
    return nodes.get(index);
  }

  private Node other() {
    note("with");
    return random.nextBoolean() ? table() : input();
  }

  private Node next(Node in) {
    Dataset<Sale> d = in.dataset;
    Condition<Sale> condition = Sale.condition(random);
    Mapper<Sale, Sale> change = Sale.change(random);
    Mapper<Sale, Object> key = Sale.key(random);
    int n = 1 + random.nextInt(4);
    return switch (random.nextInt(48)) {
      case 0, 1, 2 -> in.then("filter", d.filter(condition));
      case 3, 4, 5 -> in.then("map", d.map(change));
      case 6 ->
          in.then(
              "filter pairs",
              d.keyBy(Sale::shop)
                  .mapValues(change)
                  .filter(it -> it.key() > n * 3 && it.value().id() < n * 70L)
                  .values());
      case 7 ->
          in.then(
              "project",
              d.map(s -> new Sale.Line(s.price(), s.shop(), s.town()))
                  .filter(line -> line.id() > n * 2L)
                  .map(line -> Sale.of(line.id(), (long) line.price())));
      case 8 -> in.then("flatMap", d.flatMap(s -> s.paid() ? List.of(s, s.withId(n)) : List.of()));
      case 9 -> in.then("distinct", d.distinct().map(change));
      case 10 -> in.then("sortBy", d.sortBy(Sale::day, n > 2, n));
      case 11 ->
          n > 2 ? in.then("coalesce", d.coalesce(n - 2)) : in.then("repartition", d.repartition(n));
      case 12 -> in.then("partitionBy", d.keyBy(key).partitionBy(n).values());
      case 13 -> in.then("groupBy, flatMap", d.groupBy(key).flatMap(Pair::value));
      case 14 -> in.then("groupBy, total", d.groupBy(key).map(it -> Sale.of(n, total(it.value()))));
      case 15 ->
          in.then(
              "aggregateByKey",
              d.keyBy(Sale::shop)
                  .aggregateByKey(0L, (sum, s) -> sum + s.id() + s.year(), Long::sum)
                  .map(it -> Sale.of(it.key(), it.value())));
      case 16 -> in.byPosition("sample", d.sample(n == 1, 0.6, n));
      case 17 -> in.byPosition("index", d.zipWithIndex().map(it -> it.key().withId(it.value())));
      case 18 -> in.then("zip", d.zip(d.map(change)).map(it -> it.key().mixedWith(it.value())));
      case 19 -> in.then("persist", d.persist(Sale.pick(List.of(StorageLevel.values()), random)));
      case 20 -> counted(in);
      case 22, 23 -> in.byPosition("sample, filter", d.sample(false, 0.6, n).filter(condition));
      case 24, 25 -> in.then("measure", measured(d.keyBy(key), n));
      case 26 ->
          in.then(
              "groupByKeySorted", d.keyBy(key).groupByKeySorted(Sale::day).flatMap(Pair::value));
      case 27 ->
          in.then(
              "groupByKeySorted, first",
              d.keyBy(key)
                  .groupByKeySorted(s -> Pair.of(-s.year(), s.id()))
                  .map(it -> Sale.of(it.value().iterator().next().id(), n)));
      case 28 ->
          in.byPosition("topByKey", d.keyBy(key).topByKey(n, Sale::tax).flatMap(Pair::value));
      case 29 ->
          in.then(
              "sort within", d.keyBy(Sale::town).repartitionAndSortWithinPartitions(n).values());
      case 30 -> in.byPosition("randomSplit", d.randomSplit(n, 1, 2).get(1).filter(condition));
      case 31 ->
          in.byPosition(
              "sampleByKey",
              d.keyBy(Sale::paid).sampleByKey(false, Map.of(true, 0.4, false, 0.9), n).values());
      case 32 ->
          in.byPosition("unique id", d.zipWithUniqueId().map(it -> it.key().withId(it.value())));
      case 33 ->
          in.then("zipPartitions", d.map(change).zipPartitions(d, (changed, own) -> changed));
      case 21 -> {
        Node other = other();
        note("union");
        yield new Node(d.union(other.dataset), in.promise.and(other.promise), in.rows + other.rows);
      }
      default -> joined(in, other(), key);
    };
  }

  /** No result here depends on the order of the rows. */
  private static Dataset<Sale> measured(PairDataset<Object, Sale> sales, int n) {
    Aggregate<Sale, Long> last =
        switch (n) {
          case 1 -> Aggregates.distinctCount(Sale::town);
          case 2 -> Aggregates.approxDistinctCount(Sale::day);
          case 3 -> Aggregates.count(Sale::buyer);
          default -> Aggregates.max(Sale::id);
        };
    return sales
        .aggregateByKey(
            Aggregates.all(
                (count, buyers, tax, other) -> Sale.of(count + tax.longValue(), buyers + other),
                Aggregates.count(),
                Aggregates.sumLong(Sale::buyer),
                Aggregates.sumDecimal(Sale::tax),
                last))
        .values();
  }

  private Node counted(Node in) {
    LongAccumulator seen = run.longAccumulator("seen");
    Node out =
        in.then(
            "count in an accumulator",
            in.dataset.map(
                s -> {
                  seen.add(1);
                  return s;
                }));
    checks.add(() -> Trial.same("the accumulator", (long) out.whole().size(), seen.value()));
    return out;
  }

  private Node joined(Node in, Node other, Mapper<Sale, Object> key) {
    PairDataset<Object, Sale> first = in.dataset.keyBy(key);
    PairDataset<Object, Sale> second = other.dataset.keyBy(key);
    long rows = in.rows + other.rows + in.rows * other.rows / 6;
    if (rows > MAX_JOINED_ROWS) {
      note("reduceByKey");
      second = second.reduceByKey((x, y) -> x.toString().compareTo(y.toString()) < 0 ? x : y);
      rows = in.rows + other.rows;
    }
    boolean swapped = random.nextBoolean();
    var left = swapped ? second : first;
    var right = swapped ? first : second;
    String kind =
        Sale.pick(
            List.of(
                "join",
                "join",
                "join",
                "join",
                "join",
                "two",
                "left",
                "right",
                "full",
                "subtract",
                "three",
                "cogroup"),
            random);
    note(kind + (swapped ? " (swapped)" : ""));
    Sale none = Sale.of(-1, -1);
    Dataset<Sale> out =
        switch (kind) {
          case "join" -> left.join(right).values().map(it -> it.key().mixedWith(it.value()));
          case "two" ->
              left.join(right)
                  .mapValues(Pair::value)
                  .join(second.mapValues(Sale::id).reduceByKey(Long::sum))
                  .map(it -> it.value().key().withId(it.value().value()));
          case "left" ->
              left.leftOuterJoin(right)
                  .values()
                  .map(it -> it.key().mixedWith(it.value().orElse(none)));
          case "right" ->
              left.rightOuterJoin(right)
                  .values()
                  .map(
                      it ->
                          it.key().isPresent()
                              ? it.value().withId(it.key().get().shop())
                              : it.value());
          case "full" ->
              left.fullOuterJoin(right)
                  .values()
                  .map(it -> it.key().orElse(none).mixedWith(it.value().orElse(none)));
          case "subtract" -> left.subtractByKey(right).values();
          case "three" ->
              left.cogroup(right, left)
                  .values()
                  .map(it -> Sale.of(total(it.third()), total(it.second()) + size(it.first())));
          default ->
              left.cogroup(right).values().map(it -> Sale.of(total(it.key()), total(it.value())));
        };
    return new Node(out, in.promise.and(other.promise).and(Promise.ELEMENTS), rows);
  }

  private void job(Node node) {
    Condition<Sale> condition = random.nextInt(4) > 0 ? Sale.condition(random) : s -> true;
    Mapper<Sale, Object> view = Sale.view(random);
    Dataset<Object> part = node.dataset.filter(condition).map(view);
    boolean counts = random.nextInt(5) == 0;
    note(counts ? "[filter, map, count]" : "[filter, map, collect]");
    pruned = pruned || await(part.explain()).matches("(?s).*reads \\d of 10 columns.*");
    List<?> answer = counts ? List.of(await(part.count())) : await(part.collect());
    String what = "a job on d" + nodes.indexOf(node) + ", against the whole";
    checks.add(
        () -> {
          List<Object> right = new ArrayList<>();
          for (Sale sale : node.whole()) {
            if (condition.test(sale)) {
              right.add(view.apply(sale));
            }
          }
          node.promise.check(what, answer, counts ? List.of(right.size()) : right);
        });
  }

  private static long total(Iterable<Sale> sales) {
    long total = 0;
    for (Sale sale : sales) {
      total += sale.paid() ? sale.id() : sale.shop();
    }
    return total;
  }

  private static long size(Iterable<Sale> sales) {
    long size = 0;
    for (Sale unused : sales) {
      size++;
    }
    return size;
  }

  private void note(String text) {
    transcript.append(' ').append(text);
  }
}
