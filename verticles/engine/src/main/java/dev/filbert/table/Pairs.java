package dev.filbert.table;

import dev.filbert.Pair;
import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.Costs;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Decoder;
import dev.filbert.storage.Frames;
import dev.filbert.storage.Values;
import java.util.Iterator;

/** Decodes frames in which each key is followed by its value. */
final class Pairs implements Iterator<Pair<Object, Object>> {
  private final Values<Object> values;
  private final Costs costs;

  Pairs(Frames frames, Codec codec, Costs costs) {
    values = new Values<>(frames, codec);
    this.costs = costs;
  }

  @Override
  public boolean hasNext() {
    return values.hasNext();
  }

  @Override
  public Pair<Object, Object> next() {
    Object key = values.next();
    costs.recordsRead++;
    return new Pair<>(key, values.next());
  }

  /** The same pairs, unboxed. A batch ends with its frame, which bounds its size in bytes. */
  Iterator<PairBatch> inBatches() {
    var batch = new PairBatch(Use.WHOLE);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return values.hasNext();
      }

      @Override
      public PairBatch next() {
        fill(batch);
        return batch;
      }
    };
  }

  private void fill(PairBatch batch) {
    Decoder frame = values.frame();
    Columns keys = batch.keys();
    batch.clear();
    for (int left = Batches.MAX_ROWS; left > 0 && frame.hasNext(); left--) {
      keys.add(frame.read());
      batch.values().add(frame.read());
    }
    costs.recordsRead += batch.size();
  }
}
