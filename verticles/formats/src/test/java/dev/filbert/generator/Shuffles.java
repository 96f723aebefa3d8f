package dev.filbert.generator;

import static dev.filbert.generator.Row.mix;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Partitioner;
import dev.filbert.function.Mapper;
import dev.filbert.function.Ordering;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The operators that bring keys together, or move rows between partitions. */
final class Shuffles {
  static final List<Operator> ALL =
      List.of(
          new Operator("reduce by key", Shuffles::reduce),
          new Operator("aggregate by key", Shuffles::aggregate),
          new Operator("gather each key's values in a list", Shuffles::gather),
          new Operator("reduce values that are their own keys", Shuffles::reduceOwnKeys),
          new Operator("group", Shuffles::group),
          new Operator("cogroup", Shuffles::cogroup),
          new Operator("cogroup three", Shuffles::cogroupThree),
          new Operator("sorted groups", Shuffles::sortedGroups),
          new Operator("top by key", Shuffles::topByKey),
          new Operator("measure by key", Measurements::byKey),
          new Operator("sort within partitions", Shuffles::sortWithin),
          new Operator("join", Shuffles::join),
          new Operator("subtractByKey", Shuffles::subtractByKey),
          new Operator("as sets", Shuffles::sets),
          new Operator("sort by key", Shuffles::sortByKey),
          new Operator("sort by value", Shuffles::sortByValue),
          new Operator("partition", Shuffles::partition));

  private enum Join {
    INNER,
    LEFT,
    RIGHT,
    FULL
  }

  /** What becomes of a joined pair. One that is passed on may still be in the join's table. */
  private enum Joined {
    MIXED,
    LEFT_PASSED_ON,
    RIGHT_PASSED_ON;

    long of(long left, long right) {
      return this == MIXED ? mix(left, right) : this == LEFT_PASSED_ON ? left : right;
    }

    Object of(Dialect d, Pair<?, ?> both) {
      Object left = present(d, both.key());
      Object right = present(d, both.value());
      if (this == MIXED) {
        return d.value(mix(d.ofValue(left), d.ofValue(right)));
      }
      return this == LEFT_PASSED_ON ? left : right;
    }

    private static Object present(Dialect d, Object side) {
      return side instanceof Optional<?> value
          ? (value.isEmpty() ? d.value(0) : value.get())
          : side;
    }
  }

  private record ByRemainder(Dialect d, int partitions) implements Partitioner<Object> {
    @Override
    public int partitionOf(Object key) {
      return (int) (d.ofKey(key) % partitions);
    }
  }

  private Shuffles() {}

  private static void reduce(Scope s, Dialect d) {
    Reducer reducer = s.pickAndNote(Reducer.values());
    var f = reducer.in(d);
    s.givesInAnyOrder(
        switch (s.choose(4)) {
          case 0 -> s.in.reduceByKey(f, s.count());
          case 1 -> s.in.reduceByKey(f);
          case 2 -> s.in.foldByKey(d.value(0), f, s.count());
          default -> s.in.foldByKey(d.value(0), f);
        },
        perKey(s.rows, reducer::of));
  }

  private static void aggregate(Scope s, Dialect d) {
    Reducer reducer = s.pickAndNote(Reducer.values());
    var f = reducer.in(d);
    s.givesInAnyOrder(
        switch (s.choose(4)) {
          case 0 -> s.in.aggregateByKey(d.value(0), f, f, s.count());
          case 1 -> s.in.aggregateByKey(d.value(0), f, f);
          case 2 -> s.in.combineByKey(first -> first, f, f, s.count());
          default -> s.in.combineByKey(first -> first, f, f);
        },
        perKey(s.rows, reducer::of));
  }

  private static void gather(Scope s, Dialect d) {
    var lists =
        s.in.<List<Object>>aggregateByKey(
            new ArrayList<>(),
            (list, value) -> append(list, Collections.singletonList(value)),
            Shuffles::append);
    s.givesInAnyOrder(
        lists.mapValues(values -> d.value(digest(d, values))), perKey(s.rows, Shuffles::digest));
  }

  private static void reduceOwnKeys(Scope s, Dialect d) {
    if (d.values().is(Kind.Use.KEY)) {
      var sums = s.in.values().keyBy(value -> value).reduceByKey(Reducer.SUM.in(d));
      List<Row> rows = s.rows.stream().map(row -> new Row(row.value(), row.value())).toList();
      s.givesInAnyOrder(
          sums.mapToPair(sum -> Pair.of(d.key(d.keyNumber(d.ofValue(sum.key())), 0), sum.value())),
          perKey(rows, Reducer.SUM::of).map(row -> new Row(d.keyNumber(row.key()), row.value())));
    }
  }

  private static void group(Scope s, Dialect d) {
    if (s.flip()) {
      var groups = s.flip() ? s.in.groupBy(Pair::key) : s.in.groupBy(Pair::key, s.count());
      s.givesInAnyOrder(groups.flatMapValues(all -> all).mapValues(Pair::value), s.rows.stream());
    } else {
      var groups = s.perhapsPersisted(s.flip() ? s.in.groupByKey() : s.in.groupByKey(s.count()));
      s.givesInAnyOrder(
          groups.mapValues(values -> d.value(digest(d, values))), perKey(s.rows, Shuffles::digest));
    }
  }

  private static void cogroup(Scope s, Dialect d) {
    var groups = s.flip() ? s.in.cogroup(s.other) : s.in.cogroup(s.other, s.count());
    Map<Long, List<Long>> left = groups(s.rows);
    Map<Long, List<Long>> right = groups(s.otherRows);
    s.givesInAnyOrder(
        s.perhapsPersisted(groups)
            .mapValues(both -> d.value(mix(digest(d, both.key()), digest(d, both.value())))),
        keys(left, right)
            .map(
                key ->
                    new Row(
                        key,
                        mix(
                            digest(left.getOrDefault(key, List.of())),
                            digest(right.getOrDefault(key, List.of()))))));
  }

  private static void cogroupThree(Scope s, Dialect d) {
    var odd = s.in.filter(pair -> d.ofValue(pair.value()) % 2 == 1);
    var groups = s.flip() ? odd.cogroup(s.other, s.in) : odd.cogroup(s.other, s.in, s.count());
    Map<Long, List<Long>> own = groups(s.rows);
    Map<Long, List<Long>> others = groups(s.otherRows);
    s.givesInAnyOrder(
        s.perhapsPersisted(groups)
            .mapValues(
                it ->
                    d.value(
                        mix(
                            mix(digest(d, it.first()), digest(d, it.second())),
                            digest(d, it.third())))),
        keys(own, others)
            .map(
                key -> {
                  List<Long> all = own.getOrDefault(key, List.of());
                  long first = digest(all.stream().filter(value -> value % 2 == 1).toList());
                  long second = digest(others.getOrDefault(key, List.of()));
                  return new Row(key, mix(mix(first, second), digest(all)));
                }));
  }

  private static void sortedGroups(Scope s, Dialect d) {
    Mapper<Object, Object> order = sortKey(s, d);
    var groups = s.flip() ? s.in.groupByKeySorted(order) : s.in.groupByKeySorted(order, s.count());
    s.givesInAnyOrder(
        s.perhapsPersisted(groups).mapValues(values -> d.value(digest(d, values))),
        perKey(
            s.rows, all -> digest(all.stream().sorted(Comparator.comparing(n -> n % 5)).toList())));
  }

  private static void topByKey(Scope s, Dialect d) {
    Mapper<Object, Object> order = sortKey(s, d);
    int n = s.choose(6);
    var top = s.flip() ? s.in.topByKey(n, order) : s.in.topByKey(n, order, s.count());
    Comparator<Long> falling = Comparator.comparing(value -> -(value % 5));
    s.givesInAnyOrder(
        top.mapValues(values -> d.value(digest(d, values))),
        perKey(s.rows, all -> digest(all.stream().sorted(falling).limit(n).toList())));
  }

  /** Orders values by their remainder of 5, as a number or in one array that is reused. */
  private static Mapper<Object, Object> sortKey(Scope s, Dialect d) {
    long[] reused = {0};
    return s.flip()
        ? value -> d.ofValue(value) % 5 == 0 ? null : d.ofValue(value) % 5
        : value -> {
          reused[0] = d.ofValue(value) % 5;
          return reused;
        };
  }

  private static void sortWithin(Scope s, Dialect d) {
    int n = s.count();
    Comparator<Row> byPartition = Comparator.comparingLong(row -> row.key() % n);
    switch (s.choose(d.keys().is(Kind.Use.ORDERED) ? 3 : 1)) {
      case 0 ->
          s.givesInOrder(
              s.in.repartitionAndSortWithinPartitions(
                  new ByRemainder(d, n), (a, b) -> Long.compare(d.ofKey(b), d.ofKey(a))),
              s.rows.stream().sorted(byPartition.thenComparingLong(row -> -row.key())));
      case 1 ->
          s.givesInOrder(
              s.in.repartitionAndSortWithinPartitions(new ByRemainder(d, n)),
              s.rows.stream().sorted(byPartition.thenComparingLong(Row::key)));
      default ->
          s.gives(
              s.in.repartitionAndSortWithinPartitions(n),
              seen -> {
                Trial.same("the groups", groups(Scope.flat(seen)), groups(s.rows));
                for (List<Row> rows : seen) {
                  var sorted = rows.stream().sorted(Comparator.comparingLong(Row::key));
                  Trial.same("a partition", rows, sorted.toList());
                }
              });
    }
  }

  private static void join(Scope s, Dialect d) {
    Join join = s.pick(Join.values());
    boolean counted = s.flip();
    var a = s.in;
    var b = s.other;
    PairDataset<Object, ? extends Pair<?, ?>> pairs =
        switch (join) {
          case INNER -> counted ? a.join(b, s.count()) : a.join(b);
          case LEFT -> counted ? a.leftOuterJoin(b, s.count()) : a.leftOuterJoin(b);
          case RIGHT -> counted ? a.rightOuterJoin(b, s.count()) : a.rightOuterJoin(b);
          case FULL -> counted ? a.fullOuterJoin(b, s.count()) : a.fullOuterJoin(b);
        };
    Joined joined = s.pickAndNote(Joined.values());
    Map<Long, List<Long>> left = groups(s.rows);
    Map<Long, List<Long>> right = groups(s.otherRows);
    List<Long> noLeft = join == Join.RIGHT || join == Join.FULL ? List.of(0L) : List.of();
    List<Long> noRight = join == Join.LEFT || join == Join.FULL ? List.of(0L) : List.of();
    s.givesInAnyOrder(
        s.perhapsPersisted(pairs).mapValues(both -> joined.of(d, both)),
        keys(left, right)
            .flatMap(
                key ->
                    left.getOrDefault(key, noLeft).stream()
                        .flatMap(
                            l ->
                                right.getOrDefault(key, noRight).stream()
                                    .map(r -> new Row(key, joined.of(l, r))))));
  }

  private static void subtractByKey(Scope s, Dialect d) {
    var odd = s.other.filter(pair -> d.ofKey(pair.key()) % 2 == 1);
    Set<Long> others = groups(s.otherRows).keySet();
    s.givesInAnyOrder(
        s.flip() ? s.in.subtractByKey(odd) : s.in.subtractByKey(odd, s.count()),
        s.rows.stream().filter(row -> row.key() % 2 == 0 || !others.contains(row.key())));
  }

  /** Whole pairs are the keys here, so their values become longs, which not every kind can be. */
  private static void sets(Scope s, Dialect d) {
    var a = s.in.mapValues(value -> d.ofValue(value) % 3);
    var b = s.other.mapValues(value -> d.ofValue(value) % 2);
    Stream<Row> rows = s.rows.stream().map(row -> row.with(row.value() % 3));
    Set<Row> others = new HashSet<>();
    s.otherRows.forEach(row -> others.add(row.with(row.value() % 2)));
    switch (s.choose(3)) {
      case 0 ->
          s.givesInAnyOrder(
              (s.flip() ? a.distinct() : a.distinct(s.count())).mapValues(d::value),
              rows.distinct());
      case 1 ->
          s.givesInAnyOrder(
              (s.flip() ? a.intersection(b) : a.intersection(b, s.count())).mapValues(d::value),
              rows.distinct().filter(others::contains));
      default ->
          s.givesInAnyOrder(
              (s.flip() ? a.subtract(b) : a.subtract(b, s.count())).mapValues(d::value),
              rows.filter(row -> !others.contains(row)));
    }
  }

  private static void sortByKey(Scope s, Dialect d) {
    int variant = s.choose(d.keys().is(Kind.Use.ORDERED) ? 6 : 2);
    boolean rising = variant >= 4 || s.flip();
    Ordering<Object> ordering = (a, b) -> Long.compare(d.ofKey(a), d.ofKey(b)) * (rising ? 1 : -1);
    s.givesInOrder(
        switch (variant) {
          case 0 -> s.in.sortByKey(ordering, s.count());
          case 1 -> s.in.sortByKey(ordering);
          case 2 -> s.in.sortByKey(rising, s.count());
          case 3 -> s.in.sortByKey(rising);
          case 4 -> s.in.sortByKey(s.count());
          default -> s.in.sortByKey();
        },
        s.rows.stream().sorted(Comparator.comparingLong(row -> rising ? row.key() : -row.key())));
  }

  private static void sortByValue(Scope s, Dialect d) {
    boolean rising = s.flip();
    Mapper<Pair<Object, Object>, Long> value = pair -> d.ofValue(pair.value());
    s.givesInOrder(
        s.flip() ? s.in.sortBy(value, rising) : s.in.sortBy(value, rising, s.count()),
        s.rows.stream().sorted(Comparator.comparingLong(row -> row.value() * (rising ? 1 : -1))));
  }

  private static void partition(Scope s, Dialect d) {
    int n = s.count();
    switch (s.choose(d.keys().is(Kind.Use.ORDERED) ? 4 : 3)) {
      case 0 -> s.givesInAnyOrder(s.in.partitionBy(n), s.rows.stream());
      case 1 -> s.givesInAnyOrder(s.in.repartition(n), s.rows.stream());
      case 2 ->
          s.givesInOrder(
              s.in.partitionBy(new ByRemainder(d, n)),
              s.rows.stream().sorted(Comparator.comparingLong(row -> row.key() % n)));
      default -> s.givesInAnyOrder(s.in.partitionByRange(n), s.rows.stream());
    }
  }

  /** Each key's values, in order. */
  static Map<Long, List<Long>> groups(List<Row> rows) {
    return rows.stream().collect(groupingBy(Row::key, mapping(Row::value, toList())));
  }

  static Stream<Row> perKey(List<Row> rows, Function<List<Long>, Long> total) {
    return groups(rows).entrySet().stream()
        .map(group -> new Row(group.getKey(), total.apply(group.getValue())));
  }

  private static Stream<Long> keys(Map<Long, ?> left, Map<Long, ?> right) {
    return Stream.concat(left.keySet().stream(), right.keySet().stream()).distinct();
  }

  private static List<Object> append(List<Object> list, List<Object> more) {
    list.addAll(more);
    return list;
  }

  /** A number that depends on a group's order. */
  static long digest(List<Long> values) {
    return values.stream().reduce(1L, Row::mix);
  }

  private static long digest(Dialect d, Iterable<Object> values) {
    return digest(Transformations.stream(values.iterator()).map(d::ofValue).toList());
  }
}
