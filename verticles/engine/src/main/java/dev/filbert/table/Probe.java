package dev.filbert.table;

import dev.filbert.column.Batch;
import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** Gathers streamed pairs and the held values that they match into batches of joined rows. */
final class Probe implements Iterator<Batch> {
  private final JoinKind kind;
  private final boolean tableIsLeft;

  private ValueChains held = new ValueChains();
  private PairBatch streamed = new PairBatch(Use.WHOLE);

  /** For each streamed pair, its next held value. */
  private int[] matches = {};

  private int at;

  // Where each joined row's two sides are.
  private final int[] streamedRows = new int[Batches.MAX_ROWS];
  private final int[] heldRows = new int[Batches.MAX_ROWS];
  private int count;

  private final PairBatch gathered = new PairBatch(Use.WHOLE);
  private final Columns found = new Columns(Use.WHOLE);
  private final Columns foundOrNull = new Columns(Use.WHOLE);
  private final Columns sides = new Columns(Use.WHOLE);
  private final Columns joined = new Columns(Use.WHOLE);
  private final Batch batch = new Batch();

  Probe(JoinKind kind, boolean tableIsLeft) {
    this.kind = kind;
    this.tableIsLeft = tableIsLeft;
  }

  /** Becomes the joined rows of pairs, given the first held value of each. It uses those up. */
  Iterator<Batch> start(PairBatch pairs, ValueChains values, int[] firsts) {
    streamed = pairs;
    held = values;
    matches = firsts;
    at = 0;
    count = 0;
    return this;
  }

  @Override
  public boolean hasNext() {
    while (count == 0 && at < streamed.size()) {
      count = held.isChained() && kind.matched ? listChains() : listSingles();
    }
    return count > 0;
  }

  @Override
  public Batch next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    PairBatch own = streamed;
    if (count != streamed.size() || (held.isChained() && kind.matched)) {
      own = gathered;
      own.keys().gather(streamed.keys(), streamedRows, count);
      own.values().gather(streamed.values(), streamedRows, count);
    }
    found.gather(held.values(), heldRows, count);
    Columns other = kind == JoinKind.INNER ? found : foundOrNull.nullWhereNegative(found, heldRows);
    sides.pair(tableIsLeft ? other : own.values(), tableIsLeft ? own.values() : other);
    batch.of(joined.pair(own.keys(), sides), count);
    count = 0;
    return batch;
  }

  /** For when no streamed pair gives more than one row. */
  private int listSingles() {
    int ofMatched = kind.matched ? 1 : 0;
    int ofUnmatched = kind == JoinKind.INNER ? 0 : 1;
    int listed = 0;
    int from = at;
    at = Math.min(streamed.size(), from + Batches.MAX_ROWS);
    for (int i = from; i < at; i++) {
      int unmatched = matches[i] >> 31;
      streamedRows[listed] = i;
      heldRows[listed] = matches[i];
      listed += (ofUnmatched & unmatched) | (ofMatched & ~unmatched);
    }
    return listed;
  }

  private int listChains() {
    int listed = 0;
    while (at < streamed.size() && listed < Batches.MAX_ROWS) {
      int match = matches[at];
      streamedRows[listed] = at;
      heldRows[listed] = match;
      listed += match >= 0 || kind != JoinKind.INNER ? 1 : 0;
      matches[at] = match < 0 ? ValueChains.END : held.next(match);
      at += matches[at] >>> 31;
    }
    return listed;
  }
}
