package dev.filbert.flow;

import dev.filbert.column.Batch;
import dev.filbert.column.Chain;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.column.Verdicts;
import dev.filbert.optimizer.Step;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * Records that start as rows of columns. The functions that follow are not wrapped around it but
 * gathered, and run as one {@link Chain} when its end is known.
 */
public final class ColumnFlow<T> implements Flow<T> {
  /** A longer chain would be more than the JIT inlines into one loop. */
  private static final int MAX_STEPS = 12;

  private final Flow<Batch> batches;
  private final List<Chain.Step> steps;
  private final Workspace workspace;

  /** The same records, as they are pulled: one at a time, so that none is computed early. */
  private final Flow<T> single;

  private ColumnFlow(
      Flow<Batch> batches, List<Chain.Step> steps, Workspace workspace, Flow<T> single) {
    this.batches = batches;
    this.steps = steps;
    this.workspace = workspace;
    this.single = single;
  }

  public static <T> ColumnFlow<T> of(Flow<Batch> batches, Workspace workspace) {
    Flow<T> single =
        batches.flatMap(
            batch -> {
              batch.fill(Use.WHOLE);
              return new Elements<>(batch);
            },
            workspace);
    return new ColumnFlow<>(batches, List.of(), workspace, single);
  }

  /** The settled rows of lists that each fit a batch. They count as read if they are input. */
  public static <T> Flow<T> ofRows(Iterator<Columns> lists, boolean isInput, Workspace workspace) {
    var batch = new Batch();
    Iterator<Batch> batches =
        new Mapped<>(
            lists,
            rows -> {
              workspace.costs().recordsRead += isInput ? rows.size() : 0;
              return batch.of(rows, rows.size());
            });
    return ColumnFlow.<T>of(workspace.flow(batches), workspace).settled();
  }

  @Override
  public <R> Flow<R> then(Chain.Step step, Step<T, R> otherwise) {
    if (steps.size() == MAX_STEPS) {
      return through(otherwise);
    }
    return new ColumnFlow<>(batches, with(step), workspace, single.through(otherwise));
  }

  /**
   * Filters whole batches, ahead of what follows. The columns that the condition does not read are
   * then filled only for the rows that pass, and a rare path makes no other row's record escape.
   */
  @Override
  public Flow<T> choosing(Chain.Step filter, Use reads, Step<T, T> otherwise) {
    if (!steps.isEmpty()) {
      return then(filter, otherwise);
    }
    var verdicts = new Verdicts(workspace.chainOf(List.of(filter)), reads);
    Flow<Batch> chosen =
        batches.through(
            next ->
                batch -> {
                  verdicts.choose(batch);
                  if (batch.count() > 0) {
                    next.accept(batch);
                  }
                });
    return new ColumnFlow<>(chosen, steps, workspace, single.through(otherwise));
  }

  @Override
  public void pushTo(Downstream<T> downstream) throws Exception {
    Chain chain = workspace.chainOf(with(new Chain.Step(Chain.Role.ACCEPT, downstream)));
    batches.pushTo(
        batch -> {
          batch.fill(Use.WHOLE);
          chain.push(batch);
        });
  }

  /** Gathers records that are pairs into {@code pairs}, and hands that on whenever it is full. */
  public void collectTo(PairBatch pairs, Downstream<PairBatch> next) throws Exception {
    Chain chain = workspace.chainOf(steps);
    batches.pushTo(
        batch -> {
          batch.fill(Use.WHOLE);
          for (int at = 0; at < batch.count(); ) {
            at = chain.collect(batch, at, pairs);
            if (pairs.isFull()) {
              next.accept(pairs);
              pairs.clear();
            }
          }
        });
  }

  @Override
  public boolean isSettled() {
    return single.isSettled();
  }

  @Override
  public Flow<T> settled() {
    return new ColumnFlow<>(batches, steps, workspace, single.settled());
  }

  @Override
  public Iterator<T> iterator() {
    return single.iterator();
  }

  private List<Chain.Step> with(Chain.Step step) {
    List<Chain.Step> all = new ArrayList<>(steps);
    all.add(step);
    return all;
  }

  private static final class Elements<T> implements Iterator<T> {
    private final Batch batch;
    private int next;

    Elements(Batch batch) {
      this.batch = batch;
    }

    @Override
    public boolean hasNext() {
      return next < batch.count();
    }

    @Override
    @SuppressWarnings("unchecked")
    public T next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return (T) batch.columns().get(batch.rows()[next++]);
    }
  }
}
