package dev.filbert.generator;

import static dev.filbert.generator.Row.mix;

import dev.filbert.Broadcast;
import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Resource;
import dev.filbert.TaskContext;
import dev.filbert.function.Mapper;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterators;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * The operators that need no shuffle. Most pass objects on as they are, so that they are shared.
 */
final class Transformations {
  static final List<Operator> ALL =
      List.of(
          new Operator("other keys", Transformations::rekey),
          new Operator("other values", Transformations::mapValues),
          new Operator("values from a broadcast", Transformations::broadcast),
          new Operator("one output object, reused", Transformations::reuse),
          new Operator("filter", Transformations::filter),
          new Operator("each object 0 to 2 times", Transformations::repeat),
          new Operator("whole partitions", Transformations::wholePartitions),
          new Operator("sample", Transformations::sample),
          new Operator("zipWithIndex", Transformations::zipWithIndex),
          new Operator("zip", Transformations::zip),
          new Operator("zipWithUniqueId", Transformations::zipWithUniqueId),
          new Operator("zipPartitions", Transformations::zipPartitions),
          new Operator("randomSplit", Transformations::randomSplit),
          new Operator("sampleByKey", Transformations::sampleByKey),
          new Operator("pipe", Transformations::pipe),
          new Operator("mapAsync", Transformations::mapAsync),
          new Operator("cartesian", Transformations::cartesian),
          new Operator("union", Transformations::union),
          new Operator("coalesce", Transformations::coalesce));

  private static final int MAX_PARTITIONS = 12;

  /** Puts each pair into the objects that it gave last time, if they are mutable. */
  private static final class Cursor implements Serializable {
    private final Dialect d;
    private Object key;
    private Object value;

    Cursor(Dialect d) {
      this.d = d;
    }

    Pair<Object, Object> at(Pair<Object, Object> pair) {
      key = d.keyIn(key, d.ofKey(pair.key()));
      return Pair.of(key, atValue(pair.value()));
    }

    Object atValue(Object next) {
      value = d.valueIn(value, d.ofValue(next));
      return value;
    }
  }

  private Transformations() {}

  private static void rekey(Scope s, Dialect d) {
    Mapper<Pair<Object, Object>, Object> key =
        pair -> d.key(newKey(d, d.row(pair)), d.ofValue(pair.value()));
    s.givesEach(
        s.flip()
            ? s.in.keyBy(key).mapValues(Pair::value)
            : s.in.mapToPair(pair -> Pair.of(key.apply(pair), pair.value())),
        rows -> rows.map(row -> new Row(newKey(d, row), row.value())));
  }

  private static void mapValues(Scope s, Dialect d) {
    s.givesEach(
        s.in.mapValues(value -> d.value(mix(d.ofValue(value), 1))),
        rows -> rows.map(row -> row.with(mix(row.value(), 1))));
  }

  private static void broadcast(Scope s, Dialect d) {
    Broadcast<List<Object>> table = s.run.broadcast(Stream.of(1, 2, 3).map(d::value).toList());
    s.givesEach(
        s.in.mapValues(value -> table.value().get((int) (d.ofValue(value) % 3))),
        rows -> rows.map(row -> row.with(row.value() % 3 + 1)));
  }

  private static void reuse(Scope s, Dialect d) {
    var cursor = new Cursor(d);
    s.givesEach(
        switch (s.choose(5)) {
          case 0 -> s.in.mapValues(cursor::atValue);
          case 1 -> s.in.mapToPair(cursor::at);
          case 2 -> s.in.flatMapToPair(pair -> List.of(cursor.at(pair)));
          case 3 -> pairs(s.in.mapMulti((pair, out) -> out.accept(cursor.at(pair))));
          default -> pairs(s.in.mapPartitions(all -> stream(all).map(cursor::at).iterator()));
        },
        rows -> rows);
  }

  private static void filter(Scope s, Dialect d) {
    int n = s.n + 1;
    s.givesEach(
        s.in.filter(pair -> d.ofValue(pair.value()) % n == 0),
        rows -> rows.filter(row -> row.value() % n == 0));
  }

  private static void repeat(Scope s, Dialect d) {
    Mapper<Pair<Object, Object>, List<Pair<Object, Object>>> copies =
        pair -> copies(pair, d.ofValue(pair.value()));
    s.givesEach(
        switch (s.choose(4)) {
          case 0 -> s.in.flatMapToPair(copies);
          case 1 -> s.in.flatMapValues(value -> copies(value, d.ofValue(value)));
          case 2 -> pairs(s.in.flatMap(copies));
          default -> pairs(s.in.mapMulti((pair, out) -> copies.apply(pair).forEach(out)));
        },
        rows -> rows.flatMap(row -> copies(row, row.value()).stream()));
  }

  private static void wholePartitions(Scope s, Dialect d) {
    switch (s.choose(3)) {
      case 0 -> {
        Mapper<Iterator<Pair<Object, Object>>, Iterator<Pair<Object, Object>>> rest =
            all -> stream(all).skip(1).iterator();
        s.givesEach(
            s.flip() ? pairs(s.in.mapPartitions(rest)) : s.in.mapPartitionsToPair(rest),
            rows -> rows.skip(1));
      }
      case 1 ->
          s.givesEach(s.perhapsPersisted(s.in.glom()).flatMapToPair(all -> all), rows -> rows);
      default ->
          s.givesPartitions(
              pairs(s.in.mapPartitionsWithIndex((i, all) -> stream(all).skip(i).iterator())),
              IntStream.range(0, s.partitions.size())
                  .mapToObj(i -> s.partitions.get(i).stream().skip(i).toList())
                  .toList());
    }
  }

  /** The model cannot draw as Filbert does, so which rows are drawn is left to the comparison. */
  private static void sample(Scope s, Dialect d) {
    boolean repeats = s.flip();
    double mean = 0.2 * s.n * s.rows.size();
    s.gives(
        s.in.sample(repeats, 0.2 * s.n, s.choose(100)),
        seen -> {
          Trial.same("the partition count", seen.size(), s.partitions.size());
          double error = Math.abs(Scope.flat(seen).size() - mean);
          Trial.same("whether the size is near " + mean, error < 6 * Math.sqrt(mean) + 6, true);
          for (int i = 0; i < seen.size(); i++) {
            List<Row> rest = s.partitions.get(i);
            for (Row row : seen.get(i)) {
              Trial.same("whether " + row + " is next in the input", rest.contains(row), true);
              rest = rest.subList(rest.indexOf(row) + (repeats ? 0 : 1), rest.size());
            }
          }
        });
  }

  private static void zipWithIndex(Scope s, Dialect d) {
    s.givesInOrder(
        s.in.zipWithIndex().mapToPair(both -> Pair.of(both.key().key(), d.value(both.value()))),
        IntStream.range(0, s.rows.size()).mapToObj(i -> s.rows.get(i).with(i)));
  }

  private static void zip(Scope s, Dialect d) {
    if (lengths(s.partitions).equals(lengths(s.otherPartitions))) {
      s.givesInOrder(
          s.in.keys().zip(s.other.values()),
          IntStream.range(0, s.rows.size())
              .mapToObj(i -> s.rows.get(i).with(s.otherRows.get(i).value())));
    } else {
      s.givesEach(s.in.keys().zip(s.in.values()), rows -> rows);
    }
  }

  private static void zipWithUniqueId(Scope s, Dialect d) {
    int count = s.partitions.size();
    List<Row> expected = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long id = i;
      for (Row row : s.partitions.get(i)) {
        expected.add(row.with(id));
        id += count;
      }
    }
    s.givesInOrder(
        s.in.zipWithUniqueId().mapToPair(both -> Pair.of(both.key().key(), d.value(both.value()))),
        expected.stream());
  }

  private static void zipPartitions(Scope s, Dialect d) {
    boolean fits = s.partitions.size() == s.otherPartitions.size();
    List<List<Row>> others = fits ? s.otherPartitions : s.partitions;
    s.givesPartitions(
        pairs(
            s.in.zipPartitions(
                fits ? s.other : s.in,
                (own, other) ->
                    Stream.concat(stream(other).limit(3), stream(own)).toList().iterator())),
        IntStream.range(0, others.size())
            .mapToObj(
                i ->
                    Stream.concat(others.get(i).stream().limit(3), s.partitions.get(i).stream())
                        .toList())
            .toList());
  }

  private static void randomSplit(Scope s, Dialect d) {
    if (3 * s.partitions.size() <= MAX_PARTITIONS) {
      var parts = s.in.randomSplit(s.choose(100), 1, s.n, 0.5);
      s.givesInAnyOrder(pairs(s.run.union(parts)), s.rows.stream());
    }
  }

  private static void sampleByKey(Scope s, Dialect d) {
    var fractions = new IdentityHashMap<Object, Double>();
    Shuffles.groups(s.rows).keySet().stream()
        .sorted()
        .forEach(key -> fractions.put(d.key(key, s.n), (double) (key % 2)));
    s.givesEach(
        s.in.sampleByKey(false, fractions, s.n), rows -> rows.filter(row -> row.key() % 2 == 1));
  }

  /** Seldom, since it starts a process for each task. */
  private static void pipe(Scope s, Dialect d) {
    if (s.choose(4) == 0) {
      s.givesEach(
          s.in
              .map(pair -> d.ofKey(pair.key()) + " " + d.ofValue(pair.value()))
              .pipe(List.of("cat"))
              .map(line -> line.split(" "))
              .mapToPair(it -> d.pair(new Row(Long.parseLong(it[0]), Long.parseLong(it[1])))),
          rows -> rows);
    }
  }

  /** Some answers come at once, and overtake those that come from the event loop. */
  private static void mapAsync(Scope s, Dialect d) {
    Resource<Context> loop = s.run.resource(() -> TaskContext.get().vertx().getOrCreateContext());
    Mapper<Pair<Object, Object>, Future<Pair<Object, Object>>> call =
        pair ->
            d.ofValue(pair.value()) % 2 == 0
                ? Future.succeededFuture(pair)
                : Future.future(answer -> loop.get().runOnContext(turn -> answer.complete(pair)));
    int concurrency = 1 + s.choose(8);
    var answers =
        s.choose(2) == 0
            ? s.in.mapAsync(concurrency, call)
            : s.in.mapAsync(concurrency, Duration.ofMinutes(1), call);
    s.givesEach(answers.mapToPair(pair -> pair), rows -> rows);
  }

  private static void cartesian(Scope s, Dialect d) {
    if (s.partitions.size() * s.otherPartitions.size() <= MAX_PARTITIONS) {
      s.givesInAnyOrder(
          s.in.keys().cartesian(s.other.values()),
          s.rows.stream().flatMap(a -> s.otherRows.stream().map(b -> a.with(b.value()))));
    }
  }

  private static void union(Scope s, Dialect d) {
    var both = Stream.concat(s.partitions.stream(), s.otherPartitions.stream()).toList();
    if (both.size() <= MAX_PARTITIONS) {
      s.givesPartitions(s.in.union(s.other), both);
    }
  }

  private static void coalesce(Scope s, Dialect d) {
    s.givesInOrder(s.in.coalesce(s.n), s.rows.stream());
  }

  private static long newKey(Dialect d, Row row) {
    return d.keyNumber(mix(row.key(), row.value()));
  }

  private static <T> List<T> copies(T object, long value) {
    return Collections.nCopies((int) ((value + 2) % 3), object);
  }

  private static List<Integer> lengths(List<List<Row>> partitions) {
    return partitions.stream().map(List::size).toList();
  }

  private static PairDataset<Object, Object> pairs(Dataset<Pair<Object, Object>> dataset) {
    return dataset.mapToPair(pair -> pair);
  }

  static <T> Stream<T> stream(Iterator<T> all) {
    return StreamSupport.stream(Spliterators.spliteratorUnknownSize(all, 0), false);
  }
}
