package dev.filbert.sort;

import dev.filbert.sort.PackedKeys.Level;
import dev.filbert.sort.PackedKeys.Reading;
import dev.filbert.storage.ColumnFrame;
import java.util.Arrays;
import java.util.List;

/** Merges runs of pairs that are in order of their keys. Of equal keys, the earlier run's leads. */
@SuppressWarnings("NullAway") // A run has no key until it is first moved.
final class MergedRuns extends Cursor {
  private static final Object UNBUILT = new Object();

  private final class Run {
    final int number;
    final Cursor at;
    ColumnFrame known;
    PackedKeys keys;

    /** Is set if one word is the whole key, and runs that agree in it can go by their words. */
    Class<?> wordType;

    Level level;
    long word;
    Object key;

    Run(int number, Cursor at) {
      this.number = number;
      this.at = at;
    }

    boolean advance() {
      if (!at.advance()) {
        return false;
      } else if (at.frame != known && (keys == null || !keys.pairs.equals(at.frame.layout))) {
        keys = new PackedKeys(at.frame.layout, order);
        var layout = keys.pairs.parts.get(0);
        level =
            !keys.isGuess && keys.levels.size() == 1 && layout.parts.isEmpty()
                ? keys.levels.get(0)
                : null;
        Reading reading = level == null ? Reading.COMPARED : level.reading();
        wordType = reading == Reading.COMPARED || reading == Reading.TEXT ? null : layout.type;
      }
      known = at.frame;
      key = UNBUILT;
      if (wordType != null) {
        word = PackedKeys.wordOf(level, known, at.row) ^ (order.ascending() ? 0 : -1);
      }
      return true;
    }

    @SuppressWarnings("ReferenceEquality")
    Object key() {
      if (key == UNBUILT) {
        key = keys.at(known, at.row);
      }
      return key;
    }
  }

  private final SortOrder order;

  /** A heap. Its root is replaced in place, at half the cost of a removal and an insertion. */
  private final Run[] heap;

  private int size;

  MergedRuns(List<Cursor> runs, SortOrder order) {
    this.order = order;
    heap = new Run[runs.size()];
    for (Cursor cursor : runs) {
      heap[size] = new Run(size, cursor);
      size += heap[size].advance() ? 1 : 0;
    }
    Arrays.sort(heap, 0, size, this::compare);
  }

  @Override
  boolean advance() {
    if (size == 0) {
      return false;
    }
    Run run = heap[0];
    frame = run.at.frame;
    row = run.at.row;
    if (!run.advance()) {
      run = heap[--size];
    }
    int at = 0;
    for (int child = 1; child < size; child = 2 * at + 1) {
      child += child + 1 < size && compare(heap[child + 1], heap[child]) < 0 ? 1 : 0;
      if (compare(run, heap[child]) < 0) {
        break;
      }
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = run;
    return true;
  }

  private int compare(Run a, Run b) {
    int byKey =
        a.wordType != null && a.wordType == b.wordType
            ? Long.compareUnsigned(a.word, b.word)
            : order.compare(a.key(), b.key());
    return byKey != 0 ? byKey : Integer.compare(a.number, b.number);
  }
}
