package dev.filbert.plan;

import dev.filbert.column.Batch;
import dev.filbert.column.Batches;
import dev.filbert.column.Guard;
import dev.filbert.column.Scan;
import dev.filbert.column.TableSplit;
import dev.filbert.column.Use;
import dev.filbert.flow.ColumnFlow;
import dev.filbert.flow.Costs;
import dev.filbert.flow.Flow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** The batches of a table's split. */
final class TableScan implements Iterator<Batch> {
  private final Batches batches;
  private final Batch batch;
  private final Costs costs;
  private int ahead = -1;

  private TableScan(Batches batches, Costs costs) {
    this.batches = batches;
    this.costs = costs;
    batch = new Batch(batches::fill);
  }

  static Flow<?> open(TableSplit<?> split, Use use, Guard guard, Site site) throws IOException {
    Costs costs = site.workspace().costs();
    Sieve sieve = site.sieve();
    Batches batches =
        split.open(new Scan(use, sieve == null ? guard : sieve.and(guard), costs::skipped));
    Runnable close =
        site.closeWithPartition(
            () -> {
              costs.bytesRead += batches.bytesRead();
              batches.close();
            });
    Flow<Batch> all = site.workspace().flow(new TableScan(batches, costs)).onEnd(close);
    return ColumnFlow.of(
        sieve == null ? all : all.through(sieve.stepFor(split.record(), costs)), site.workspace());
  }

  @Override
  public boolean hasNext() {
    try {
      ahead = ahead < 0 ? batches.next() : ahead;
      return ahead > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  @Override
  public Batch next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    costs.recordsRead += ahead;
    batch.of(batches.columns(), ahead);
    ahead = -1;
    return batch;
  }
}
