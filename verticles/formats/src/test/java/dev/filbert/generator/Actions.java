package dev.filbert.generator;

import static dev.filbert.generator.Transformations.stream;
import static java.util.Comparator.comparingLong;

import dev.filbert.Accumulator;
import dev.filbert.DoubleAccumulator;
import dev.filbert.Pair;
import dev.filbert.Sink;
import dev.filbert.function.Action;
import dev.filbert.function.Mapper;
import dev.filbert.function.Ordering;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The operators that run jobs. */
final class Actions {
  static final List<Operator> ALL =
      List.of(
          new Operator("sizes", Actions::sizes),
          new Operator("collect, and change the result", Actions::collect),
          new Operator("the first rows", Actions::take),
          new Operator("the extremes by value", Actions::extremesByValue),
          new Operator("the extreme keys", Actions::extremeKeys),
          new Operator("reduce", Actions::reduce),
          new Operator("maps", Actions::maps),
          new Operator("measure", Measurements::whole),
          new Operator("histogram", Measurements::histogram),
          new Operator("takeSample", Actions::takeSample),
          new Operator("show", Actions::show),
          new Operator("lookup", Actions::lookup),
          new Operator("accumulate", Actions::accumulate),
          new Operator("runJob", Actions::runJob),
          new Operator("stream", Actions::streamAll),
          new Operator("save", Actions::save),
          new Operator("persisted random numbers", RandomNumbers::persistAndRead));

  private Actions() {}

  private static void sizes(Scope s, Dialect d) {
    switch (s.choose(4)) {
      case 0 -> s.expect(s.in.count(), Long::intValue, s.rows.size());
      case 1 -> s.expect(s.in.isEmpty(), empty -> empty, s.rows.isEmpty());
      case 2 -> s.expect(s.in.partitionCount(), count -> count, s.partitions.size());
      default -> s.expect(s.in.explain(), String::isBlank, false);
    }
  }

  private static void collect(Scope s, Dialect d) {
    s.expect(
        s.in.collect(),
        pairs -> {
          List<Row> rows = d.rows(pairs);
          pairs.forEach(pair -> d.valueIn(pair.value(), 1));
          return rows;
        },
        s.rows);
  }

  private static void take(Scope s, Dialect d) {
    int n = s.choose(s.rows.size() + 2);
    if (s.flip()) {
      s.expect(ifAny(s.in.first()), d::rows, first(1, s.rows.stream()));
    } else {
      s.expect(s.in.take(n), d::rows, first(n, s.rows.stream()));
    }
  }

  private static void takeSample(Scope s, Dialect d) {
    boolean repeats = s.flip();
    int n = s.choose(s.rows.size() + 3);
    s.expect(
        s.in.takeSample(repeats, n, s.n),
        pairs -> {
          List<Row> rest = new ArrayList<>(s.rows);
          return d.rows(pairs).stream().filter(repeats ? rest::contains : rest::remove).count();
        },
        (long) (repeats && !s.rows.isEmpty() ? n : Math.min(n, s.rows.size())));
  }

  private static void show(Scope s, Dialect d) {
    var texts = s.in.map(pair -> d.row(pair).toString());
    boolean counted = s.flip();
    s.expect(
        counted ? texts.show(s.n) : texts.show(),
        table -> table.lines().skip(1).map(String::strip).toList(),
        first(counted ? s.n : 20, s.rows.stream().map(Row::toString)));
  }

  private static void extremesByValue(Scope s, Dialect d) {
    Mapper<Pair<Object, Object>, Long> value = pair -> d.ofValue(pair.value());
    Ordering<Pair<Object, Object>> order = (a, b) -> value.apply(a).compareTo(value.apply(b));
    Stream<Row> rising = s.rows.stream().sorted(comparingLong(Row::value));
    Stream<Row> falling = s.rows.stream().sorted(comparingLong(row -> -row.value()));
    int n = s.n * s.n;
    switch (s.choose(7)) {
      case 0 -> s.expect(s.in.top(n, order), d::rows, first(n, falling));
      case 1 -> s.expect(s.in.topBy(n, value), d::rows, first(n, falling));
      case 2 -> s.expect(s.in.takeOrdered(n, order), d::rows, first(n, rising));
      case 3 -> s.expect(ifAny(s.in.max(order)), d::rows, first(1, falling));
      case 4 -> s.expect(ifAny(s.in.maxBy(value)), d::rows, first(1, falling));
      case 5 -> s.expect(ifAny(s.in.min(order)), d::rows, first(1, rising));
      default -> s.expect(ifAny(s.in.minBy(value)), d::rows, first(1, rising));
    }
  }

  private static void extremeKeys(Scope s, Dialect d) {
    if (d.keys().is(Kind.Use.ORDERED)) {
      Function<List<Object>, ?> numbers = keys -> keys.stream().map(d::ofKey).toList();
      Stream<Long> rising = s.rows.stream().map(Row::key).sorted();
      Stream<Long> falling = s.rows.stream().map(Row::key).sorted(Collections.reverseOrder());
      switch (s.choose(4)) {
        case 0 -> s.expect(s.in.keys().top(s.n), numbers, first(s.n, falling));
        case 1 -> s.expect(s.in.keys().takeOrdered(s.n), numbers, first(s.n, rising));
        case 2 -> s.expect(ifAny(s.in.keys().max()), numbers, first(1, falling));
        default -> s.expect(ifAny(s.in.keys().min()), numbers, first(1, rising));
      }
    }
  }

  private static void reduce(Scope s, Dialect d) {
    Reducer reducer = s.pickAndNote(Reducer.values());
    var f = reducer.in(d);
    s.expect(
        switch (s.choose(s.rows.isEmpty() ? 2 : 3)) {
          case 0 -> s.in.values().fold(d.value(0), f);
          case 1 -> s.in.aggregate(d.value(0), (sum, pair) -> f.apply(sum, pair.value()), f);
          default -> s.in.values().reduce(f);
        },
        d::ofValue,
        reducer.of(s.rows.stream().map(Row::value).toList()));
  }

  /** Each map is asked with keys that are equal to its own, but not the same objects. */
  private static void maps(Scope s, Dialect d) {
    int variant = s.choose(3);
    List<Row> expected =
        Shuffles.perKey(s.rows, all -> variant == 0 ? all.get(all.size() - 1) : (long) all.size())
            .toList();
    Future<? extends Map<Object, ?>> job =
        switch (variant) {
          case 0 -> s.in.collectAsMap();
          case 1 -> s.in.countByKey();
          default -> s.in.keys().countByValue();
        };
    s.expect(
        job,
        map -> {
          Trial.same("the map's size", map.size(), expected.size());
          return expected.stream()
              .filter(row -> map.containsKey(d.key(row.key(), s.n)))
              .map(row -> Pair.of(row, map.get(d.key(row.key(), s.n))))
              .map(p -> p.key().with(variant == 0 ? d.ofValue(p.value()) : (Long) p.value()))
              .toList();
        },
        expected);
  }

  private static void lookup(Scope s, Dialect d) {
    int index = s.choose(s.rows.size() + 1);
    long key = index < s.rows.size() ? s.rows.get(index).key() : 0;
    s.expect(
        s.in.lookup(d.key(key, s.n)),
        values -> values.stream().map(d::ofValue).toList(),
        Shuffles.groups(s.rows).getOrDefault(key, List.of()));
  }

  private static void accumulate(Scope s, Dialect d) {
    Accumulator<Object, List<Object>> values = s.run.collectionAccumulator("values");
    DoubleAccumulator tenths = s.run.doubleAccumulator("tenths");
    var f = Reducer.SUM_FROM_LAST_ODD.in(d);
    Accumulator<Object, Object> total = s.run.accumulator("total", d.value(0), f, f);
    Action<Pair<Object, Object>> add =
        pair -> {
          values.add(pair.value());
          tenths.add(d.ofValue(pair.value()) * 0.1);
          total.add(pair.value());
        };
    Action<Iterator<Pair<Object, Object>>> addAll =
        pairs -> {
          while (pairs.hasNext()) {
            add.accept(pairs.next());
          }
        };
    List<Long> numbers = s.rows.stream().map(Row::value).toList();
    double sumInOrder =
        s.partitions.stream()
            .map(rows -> rows.stream().map(row -> row.value() * 0.1).reduce(0.0, Double::sum))
            .reduce(0.0, Double::sum);
    s.expect(
        s.flip() ? s.in.foreachPartition(addAll) : s.in.foreach(add),
        done ->
            List.of(
                tenths.value(),
                d.ofValue(total.value()),
                values.value().stream().map(d::ofValue).toList()),
        List.of(sumInOrder, Reducer.SUM_FROM_LAST_ODD.of(numbers), numbers));
  }

  private static void runJob(Scope s, Dialect d) {
    Map<Integer, List<Row>> expected = new TreeMap<>();
    IntStream.range(0, s.partitions.size())
        .filter(i -> s.choose(3) < 2)
        .forEach(i -> expected.put(i, s.partitions.get(i)));
    Map<Integer, List<Row>> seen = new TreeMap<>();
    s.expect(
        s.run.runJob(
            s.in,
            List.copyOf(expected.keySet()),
            pairs -> stream(pairs).map(d::row).toList(),
            seen::put),
        done -> seen,
        expected);
  }

  private static void streamAll(Scope s, Dialect d) {
    Promise<Void> end = Promise.promise();
    List<Pair<Object, Object>> seen = new ArrayList<>();
    s.in.stream().exceptionHandler(end::tryFail).endHandler(end::tryComplete).handler(seen::add);
    s.expect(end.future(), done -> d.rows(seen), s.rows);
  }

  private static void save(Scope s, Dialect d) {
    Path path = s.newPath();
    var lines = s.in.map(pair -> d.row(pair).toString());
    s.expect(
        s.flip()
            ? lines.write(inputs -> new AtCommit(path))
            : lines.saveAsTextFile(path.toString()),
        done -> linesUnder(path),
        s.rows.stream().map(Row::toString).toList());
  }

  /** The one element in a list, which is empty if the action found none. */
  private static <T> Future<List<T>> ifAny(Future<T> job) {
    return job.map(Collections::singletonList)
        .recover(
            e ->
                e instanceof NoSuchElementException
                    ? Future.succeededFuture(List.of())
                    : Future.failedFuture(e));
  }

  private static <T> List<T> first(int n, Stream<T> all) {
    return all.limit(n).toList();
  }

  private static List<String> linesUnder(Path path) {
    try (Stream<Path> files = Files.walk(path)) {
      List<String> lines = new ArrayList<>();
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        if (file.equals(path) || file.getFileName().toString().startsWith("part-")) {
          lines.addAll(Files.readAllLines(file));
        }
      }
      return lines;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An output whose receipts are the lines themselves. */
  private record AtCommit(Path file) implements Sink.Output<String, List<String>> {
    @Override
    public List<String> write(Iterator<String> lines) {
      return stream(lines).toList();
    }

    @Override
    public void commit(List<List<String>> receipts) throws IOException {
      Files.write(file, Scope.flat(receipts));
    }

    @Override
    public void abort() {}
  }
}
