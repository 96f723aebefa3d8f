package dev.filbert.dataset;

import dev.filbert.Aggregate;
import dev.filbert.Aggregates;
import dev.filbert.Pair;
import dev.filbert.function.Combiner;
import dev.filbert.function.Mapper;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Definition;
import dev.filbert.lineage.Lineage;
import dev.filbert.measure.Histogram;
import dev.filbert.measure.Measure;
import dev.filbert.measure.Measures;
import dev.filbert.plan.Samples;
import dev.filbert.serial.Frozen;
import dev.filbert.serial.Unchecked;
import dev.filbert.text.TextTable;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;

/** The actions that tell what a dataset is like: measures, histograms, samples and first rows. */
abstract class DatasetSummaries<T> extends DatasetActions<T> {
  private static final int MAX_BUCKETS = 100_000;

  DatasetSummaries(OpenRun run, Lineage lineage) {
    super(run, lineage);
  }

  @Override
  public <R> Future<R> aggregate(Aggregate<? super T, R> measure) {
    return aggregate(call("aggregate"), measure);
  }

  @Override
  public Future<long[]> histogram(double[] edges) {
    Call call = call("histogram");
    boolean rises = edges.length > 1;
    for (int i = 1; i < edges.length; i++) {
      rises &= edges[i - 1] < edges[i];
    }
    if (!rises) {
      throw call.invalid("needs two or more rising edges, not " + Arrays.toString(edges));
    }
    return countsBetween(call, edges);
  }

  @Override
  public Future<Pair<double[], long[]>> histogram(int buckets) {
    Call call = call("histogram");
    if (buckets < 1 || buckets > MAX_BUCKETS) {
      throw call.invalid("needs from 1 to " + MAX_BUCKETS + " buckets, not " + buckets);
    }
    return act(
        planned ->
            aggregate(call, Aggregates.<T>stats(Histogram::numberOf))
                .compose(
                    stats -> {
                      if (stats.count() == 0) {
                        throw new NoSuchElementException(call.site + " found no number.");
                      } else if (!Double.isFinite(stats.min()) || !Double.isFinite(stats.max())) {
                        throw call.invalid("found NaN or an infinity, so it must be given edges");
                      }
                      return run.jobs.offLoop(
                          call, () -> Histogram.edges(stats.min(), stats.max(), buckets));
                    })
                .compose(
                    edges -> countsBetween(call, edges).map(counts -> Pair.of(edges, counts))));
  }

  @Override
  public Future<List<T>> takeSample(boolean withReplacement, int n, long seed) {
    Call call = call("takeSample");
    call.count(n);
    var counting = new Samples.Pick(withReplacement, new long[0], new int[0], seed);
    return act(
        planned ->
            run.actions
                .gather(call, planned, counting)
                .compose(sizes -> run.jobs.offLoop(call, () -> counting.of(n, sizes)))
                .compose(picking -> run.actions.gather(call, planned, picking))
                .compose(parts -> run.jobs.offLoop(call, () -> counting.shuffled(parts))));
  }

  @Override
  public Future<String> show(int n) {
    Call call = call("show");
    call.count(n);
    return act(
        planned ->
            run.actions
                .take(call, planned, n)
                .compose(rows -> run.jobs.offLoop(call, () -> TextTable.of(rows))));
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // A state may be null.
  private <R> Future<R> aggregate(Call call, Aggregate<? super T, R> aggregate) {
    Measure measure = Measures.of(aggregate);
    Frozen<Mapper<Object, Object>> result = call.freeze(measure.result());
    Object zero = measure.zero();
    Function<List<Pair<Object, Object>>, R> finish =
        found -> {
          try {
            return (R) call.thaw(result).apply(found.isEmpty() ? zero : found.get(0).value());
          } catch (Exception e) {
            throw Unchecked.rethrow(e);
          }
        };
    return collect(call, new Definition(MeasureSteps.whole(call, lineage, measure)), finish);
  }

  private Future<long[]> countsBetween(Call call, double[] edges) {
    Combiner<long[], Object, long[]> add =
        (counts, element) -> {
          int bucket = Histogram.bucketOf(edges, Histogram.numberOf(element));
          if (bucket >= 0) {
            counts[bucket]++;
          }
          return counts;
        };
    Combiner<long[], long[], long[]> merge =
        (counts, more) -> {
          Arrays.setAll(counts, i -> counts[i] + more[i]);
          return counts;
        };
    return fold(call, call.encodeOne(new long[edges.length - 1]), add, merge);
  }
}
