package dev.filbert.table;

import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Workspace;
import java.util.function.BiConsumer;

/**
 * Combines a map task's pairs before they are shuffled. When its table is full it empties it, and
 * if keys hardly repeated it passes later pairs straight on.
 */
public final class MapSideCombiner implements Downstream<PairBatch> {
  /**
   * The same on every executor, since where the table is emptied shows in a sum of doubles. A
   * larger one would mostly miss the processor's caches.
   */
  public static final long TABLE_SIZE = 24 << 20;

  /** Enough keys to tell, from how often they repeat, roughly how many there are. */
  private static final int TRIAL_KEYS = 1 << 15;

  private final Workspace workspace;
  private final CombineTable table;
  private final BiConsumer<Columns, Columns> output;
  private boolean bypassing;

  public MapSideCombiner(
      Workspace workspace, Aggregator aggregator, BiConsumer<Columns, Columns> output) {
    this.workspace = workspace;
    this.output = output;
    table = new CombineTable(workspace, aggregator, true);
  }

  @Override
  public void accept(PairBatch batch) throws Exception {
    for (int from = 0, count; from < batch.size(); from += count) {
      count = table.appetite();
      add(batch.slice(from, count));
    }
  }

  private void add(PairBatch batch) throws Exception {
    if (bypassing) {
      output.accept(batch.keys(), table.startEach(batch.values()));
      return;
    }
    int before = table.size();
    table.add(batch);
    boolean trialEnds = before < TRIAL_KEYS && table.size() >= TRIAL_KEYS;
    if (table.bytes() > TABLE_SIZE || (trialEnds && hasTooManyKeys())) {
      bypassing = table.repeats() <= table.size();
      flush();
    }
    workspace.awaitRoomFor(table.bytes());
  }

  public void flush() {
    output.accept(table.keys().keys(), table.aggregates());
    table.clear();
  }

  /** Drawing n of N keys repeats about n²/2N of them. */
  private boolean hasTooManyKeys() {
    return table.size() / (2.0 * table.repeats() + 1) * table.bytes() > TABLE_SIZE;
  }
}
