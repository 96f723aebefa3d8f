package dev.filbert.column;

import java.util.Arrays;

/**
 * Runs a pure filter over batches. If all that it reads is one column with a dictionary, it is
 * asked once for each entry, and the rows are then chosen without a branch.
 */
public final class Verdicts {
  private static final int MAX_ENTRIES = 1 << 16;

  /** A column that has had this many more new entries than old ones is not worth remembering. */
  private static final int MAX_SURPLUS = 16 << 10;

  private final Chain filter;
  private final Use reads;
  private final Batch unknown = new Batch();

  /** The entry that each verdict is about: a reader may put another in its place. */
  private Object[] entries = {};

  private byte[] passes = {};
  private Class<?> record = Object.class;
  private int component = -1;
  private long surplus;

  public Verdicts(Chain filter, Use reads) {
    this.filter = filter;
    this.reads = reads;
  }

  /** Drops the rows that do not pass. */
  public void choose(Batch batch) throws Exception {
    batch.fill(reads);
    Layout layout = batch.columns.layout();
    if (layout.type != record) {
      record = layout.type;
      PlainRecord plain =
          layout.kind == Layout.Kind.RECORD && reads.parts().size() == 1
              ? PlainRecord.of(record)
              : null;
      component =
          plain == null ? -1 : plain.parts().indexOf(reads.parts().keySet().iterator().next());
    }
    if (component >= 0
        && surplus < MAX_SURPLUS
        && layout.parts.get(component).kind == Layout.Kind.CODED) {
      Columns column = batch.columns.part(component);
      if (column.objects()[0].length <= MAX_ENTRIES) {
        learn(batch, column.bits()[0], column.objects()[0]);
        apply(batch, column.bits()[0]);
        return;
      }
    }
    filter.choose(batch);
  }

  private void learn(Batch batch, long[] codes, Object[] dictionary) throws Exception {
    if (entries.length < dictionary.length) {
      entries = new Object[dictionary.length];
      passes = new byte[dictionary.length];
      // No entry is this, not even a null one.
      Arrays.fill(entries, this);
    }
    int[] firsts = unknown.of(batch.columns, batch.count).choices();
    int[] rows = batch.rows;
    int count = 0;
    for (int i = 0; i < batch.count; i++) {
      int code = (int) codes[rows[i]];
      if (entries[code] != dictionary[code]) {
        entries[code] = dictionary[code];
        passes[code] = 0;
        firsts[count++] = rows[i];
      }
    }
    surplus += 2L * count - batch.count;
    unknown.keep(count);
    filter.choose(unknown);
    for (int i = 0; i < unknown.count; i++) {
      passes[(int) codes[unknown.rows[i]]] = 1;
    }
  }

  private void apply(Batch batch, long[] codes) {
    int[] rows = batch.rows;
    int[] kept = batch.choices();
    int count = 0;
    for (int i = 0; i < batch.count; i++) {
      int row = rows[i];
      kept[count] = row;
      count += passes[(int) codes[row]];
    }
    batch.keep(count);
  }
}
