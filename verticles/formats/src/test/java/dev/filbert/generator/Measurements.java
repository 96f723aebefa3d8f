package dev.filbert.generator;

import static java.util.Comparator.comparingLong;

import dev.filbert.Aggregate;
import dev.filbert.Aggregates;
import dev.filbert.Stats;
import dev.filbert.function.Mapper;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;

/** The operators that take {@link Aggregates}. Their functions give null for multiples of 4. */
final class Measurements {
  /** A measure whose result {@code reader} makes a number of, and what the model expects of it. */
  private record Case(
      Aggregate<Object, ?> measure,
      Mapper<Object, Long> reader,
      Function<List<Long>, Long> model) {}

  private Measurements() {}

  static void byKey(Scope s, Dialect d) {
    Case chosen = choose(s, d);
    var reader = chosen.reader;
    var results =
        s.flip()
            ? s.in.aggregateByKey(chosen.measure)
            : s.in.aggregateByKey(chosen.measure, s.count());
    s.givesInAnyOrder(
        results.mapValues(result -> d.value(reader.apply(result) % 997)),
        Shuffles.perKey(s.rows, values -> chosen.model.apply(values) % 997));
  }

  static void whole(Scope s, Dialect d) {
    Case a = choose(s, d);
    var reader = a.reader;
    s.expect(
        s.in
            .values()
            .aggregate(
                Aggregates.all(
                    (result, count) -> reader.apply(result), a.measure, Aggregates.count())),
        number -> number,
        a.model.apply(s.rows.stream().map(Row::value).toList()));
  }

  static void histogram(Scope s, Dialect d) {
    var numbers = s.in.map(pair -> d.ofValue(pair.value()) % 9);
    List<Long> all = s.rows.stream().map(row -> row.value() % 9).toList();
    boolean findsEdges = all.contains(0L) && all.contains(8L);
    s.expect(
        findsEdges
            ? numbers.histogram(2).map(found -> found.value())
            : numbers.histogram(new double[] {0, 4, 8}),
        counts -> Arrays.stream(counts).boxed().toList(),
        List.of(all.stream().filter(n -> n < 4).count(), all.stream().filter(n -> n >= 4).count()));
  }

  private static Case choose(Scope s, Dialect d) {
    if (s.choose(3) < 2) {
      return single(s.choose(13), d);
    }
    Case a = choose(s, d);
    Case b = single(s.choose(13), d);
    Case c = single(s.choose(13), d);
    var readers = List.of(a.reader, b.reader, c.reader);
    return new Case(
        Aggregates.all(
            (x, y, z) ->
                Shuffles.digest(
                    List.of(
                        readers.get(0).apply(x), readers.get(1).apply(y), readers.get(2).apply(z))),
            a.measure,
            b.measure,
            c.measure),
        result -> (Long) result,
        all ->
            Shuffles.digest(List.of(a.model.apply(all), b.model.apply(all), c.model.apply(all))));
  }

  private static Case single(int kind, Dialect d) {
    Mapper<Object, Long> number = value -> d.ofValue(value) % 4 == 0 ? null : d.ofValue(value);
    Mapper<Object, Long> remainder =
        value -> number.apply(value) == null ? null : d.ofValue(value) % 3;
    Mapper<Object, Long> whole = result -> result == null ? 0 : ((Number) result).longValue();
    Mapper<Object, Long> element = result -> result == null ? 0 : d.ofValue(result);
    boolean areKeys = d.values().is(Kind.Use.KEY);
    return switch (kind) {
      case 0 -> new Case(Aggregates.count(), whole, all -> (long) all.size());
      case 1 -> new Case(Aggregates.sumLong(number), whole, all -> present(all).sum());
      case 2 -> new Case(Aggregates.sumDouble(number), whole, all -> present(all).sum());
      case 3 ->
          new Case(
              Aggregates.sumDecimal(value -> BigDecimal.valueOf(d.ofValue(value))),
              whole,
              all -> all.stream().reduce(0L, Long::sum));
      case 4 ->
          new Case(Aggregates.mean(number), whole, all -> (long) present(all).average().orElse(0));
      case 5 ->
          new Case(
              Aggregates.stats(number),
              result -> (long) (((Stats) result).max() + ((Stats) result).sum()),
              all -> present(all).max().orElse(0) + present(all).sum());
      case 6 -> new Case(Aggregates.min(number), whole, all -> present(all).min().orElse(0));
      case 7 -> new Case(Aggregates.max(number), whole, all -> present(all).max().orElse(0));
      case 8 -> new Case(Aggregates.minBy(remainder), element, all -> firstBy(all, 1));
      case 9 -> new Case(Aggregates.maxBy(remainder), element, all -> firstBy(all, -1));
      case 10 ->
          new Case(
              Aggregates.distinctCount(
                  value -> areKeys && number.apply(value) != null ? value : number.apply(value)),
              whole,
              all -> present(all).distinct().count());
      case 11 ->
          new Case(
              Aggregates.approxDistinctCount(number),
              whole,
              all -> present(all).distinct().count());
      default ->
          new Case(
              Aggregates.approxQuantiles(number, 1),
              result -> whole.apply(((List<?>) result).get(0)),
              all -> present(all).max().orElse(0));
    };
  }

  private static LongStream present(List<Long> all) {
    return all.stream().mapToLong(n -> n).filter(n -> n % 4 != 0);
  }

  private static long firstBy(List<Long> all, int sign) {
    return present(all).boxed().sorted(comparingLong(n -> n % 3 * sign)).findFirst().orElse(0L);
  }
}
