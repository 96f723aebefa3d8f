package dev.filbert.executor;

import dev.filbert.flow.Costs;
import dev.filbert.flow.Downstream;
import dev.filbert.storage.Blob;
import dev.filbert.storage.ValueWriter;
import java.util.function.Supplier;

/** Encodes a result task's values, and times that without reading the clock for each one. */
final class ResultEncoder implements Downstream<Object> {
  private static final int TIMED_EVERY = 64;

  private final ValueWriter writer;
  private final Costs costs;
  private long values;

  ResultEncoder(ValueWriter writer, Costs costs) {
    this.writer = writer;
    this.costs = costs;
  }

  @Override
  public void accept(Object value) {
    int weight = values < TIMED_EVERY ? 1 : values % TIMED_EVERY == 0 ? TIMED_EVERY : 0;
    values++;
    if (weight == 0) {
      writer.write(value);
    } else {
      long start = System.nanoTime();
      writer.write(value);
      costs.resultEncodeNanos += (System.nanoTime() - start) * weight;
    }
  }

  Blob finish(Supplier<Blob> store) {
    long start = System.nanoTime();
    writer.flush();
    Blob blob = store.get();
    costs.resultEncodeNanos += System.nanoTime() - start;
    costs.resultBytes = blob.size();
    return blob;
  }
}
