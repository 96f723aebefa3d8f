package dev.filbert.sort;

import dev.filbert.Pair;
import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.storage.ColumnFrame;
import java.util.Arrays;
import java.util.Iterator;
import java.util.NoSuchElementException;

/**
 * Unpacks the pairs that a cursor points at into a batch, which it refills. They lie anywhere, so
 * it goes a column at a time, and the processor waits for many cache misses together.
 */
@SuppressWarnings("NullAway") // Any value may be null.
final class Unpacking implements Iterator<Columns> {
  /** What so many rows and their frames touch stays in the processor's first cache. */
  private static final int PREFETCHED_ROWS = 64;

  /** A row's objects lie together, so this much from its first often has them all. */
  private static final int PREFETCHED_BYTES = 104;

  /** The objects of a batch are still in that cache when its reader comes to them. */
  private static final int MAX_WEIGHT = 16 << 10;

  private final Cursor cursor;
  private ColumnFrame[] frames = {};
  private int[] rows = {};
  private int[] places = {};
  private long[] numbers = {};
  private Columns batch = new Columns(Use.WHOLE);
  private boolean hasNext;

  @SuppressWarnings("UnusedVariable") // Storing what was prefetched keeps the loads alive.
  private int prefetched;

  Unpacking(Cursor cursor) {
    this.cursor = cursor;
    hasNext = cursor.advance();
  }

  @Override
  public boolean hasNext() {
    return hasNext;
  }

  @Override
  public Columns next() {
    if (!hasNext) {
      throw new NoSuchElementException();
    }
    Layout layout = cursor.frame.layout;
    boolean alike = true;
    int count = 0;
    for (long weight = 0; hasNext && count < Batches.MAX_ROWS && weight <= MAX_WEIGHT; ) {
      if (count == rows.length) {
        rows = Arrays.copyOf(rows, Math.max(16, 4 * count));
        frames = Arrays.copyOf(frames, rows.length);
        places = new int[rows.length];
        numbers = new long[rows.length];
      }
      frames[count] = cursor.frame;
      rows[count++] = cursor.row;
      weight += cursor.frame.weightOf(cursor.row);
      alike &= cursor.frame.layout.equals(layout);
      hasNext = cursor.advance();
    }
    Columns gathered = alike ? gather(count) : gatherUnlike(count);
    Arrays.fill(frames, null);
    return gathered;
  }

  private Columns gather(int count) {
    Layout layout = frames[0].layout;
    batch = batch.refilled(layout, count);
    for (int from = 0; from < count; from += PREFETCHED_ROWS) {
      gather(from, Math.min(count, from + PREFETCHED_ROWS), layout.bits, layout.objects);
    }
    return batch;
  }

  private void gather(int from, int to, int bitArrays, int objectArrays) {
    int sum = 0;
    Arrays.fill(places, from, to, 0);
    for (int i = from; i < to; i++) {
      sum += frames[i].numbers.prefetch(rows[i]);
    }
    for (int b = 0; b < bitArrays; b++) {
      long[] bits = batch.bits()[b];
      for (int i = from; i < to; i++) {
        bits[i] = frames[i].numbers.get(b, rows[i]);
      }
    }
    for (int o = 0; o < objectArrays; o++) {
      boolean isNew = false;
      for (int i = from; i < to; i++) {
        numbers[i] = frames[i].numbers.get(bitArrays + o, rows[i]);
        int place = frames[i].placeFor(o, numbers[i]);
        if (place != 0
            && (places[i] == 0 || place < places[i] || place > places[i] + PREFETCHED_BYTES)) {
          places[i] = place;
          isNew = true;
        }
      }
      sum += isNew ? prefetchObjects(from, to) : 0;
      Object[] objects = batch.objects()[o];
      for (int i = from; i < to; i++) {
        objects[i] = frames[i].objectOf(o, numbers[i]);
      }
    }
    prefetched = sum;
  }

  /** The shorter these loops are, the more misses the processor waits for together. */
  private int prefetchObjects(int from, int to) {
    int sum = 0;
    for (int offset = 0; offset <= PREFETCHED_BYTES; offset += PREFETCHED_BYTES / 2) {
      for (int i = from; i < to; i++) {
        byte[] content = frames[i].content;
        sum += content[Math.min(places[i] + offset, content.length - 1)];
      }
    }
    return sum;
  }

  /** Builds the pairs of each layout, and takes them apart again in one that holds them all. */
  private Columns gatherUnlike(int count) {
    ColumnFrame[] allFrames = frames.clone();
    int[] allRows = rows.clone();
    int[] indexes = new int[count];
    Object[] built = new Object[count];
    for (int first = 0; first < count; first++) {
      Layout layout = allFrames[first] == null ? null : allFrames[first].layout;
      int found = 0;
      for (int i = first; layout != null && i < count; i++) {
        if (allFrames[i] != null && allFrames[i].layout.equals(layout)) {
          frames[found] = allFrames[i];
          rows[found] = allRows[i];
          indexes[found++] = i;
          allFrames[i] = null;
        }
      }
      Columns some = found == 0 ? batch : gather(found);
      for (int i = 0; i < found; i++) {
        built[indexes[i]] = some.get(i);
      }
    }
    var all = new PairBatch(Use.WHOLE);
    for (Object pair : built) {
      all.keys().add(((Pair<?, ?>) pair).key());
      all.values().add(((Pair<?, ?>) pair).value());
    }
    return Columns.pairs(all.keys(), all.values());
  }
}
