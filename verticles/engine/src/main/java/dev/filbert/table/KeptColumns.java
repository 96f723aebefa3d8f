package dev.filbert.table;

import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.Use;
import dev.filbert.serial.Footprint;
import java.util.BitSet;

/**
 * The rows that a table keeps, and the heap that they take. That depends on their values alone: it
 * shares the strings that recur itself, and never asks whether they came shared.
 */
final class KeptColumns {
  private static final int RECENT_STRINGS = 1024;
  private static final int MAX_SHARED_LENGTH = 64;

  /** A row of this size is too rare, or too weighty, to be left to a sample. */
  private static final int LARGE = 4096;

  final Columns rows = new Columns(Use.WHOLE);

  /** What the objects in the arrays take. */
  long objectBytes;

  /** The rows that have had a {@link #LARGE} object. */
  final BitSet large = new BitSet(0);

  private Layout measured = Layout.EMPTY;
  private String[] recent = {};

  /**
   * For each array of objects, by how many its new strings have outnumbered those that recurred.
   */
  private int[] misses = {};

  /** Allows for arrays that are half as long again as they need be. */
  long bytes() {
    return objectBytes + rows.size() * (12L * rows.layout().bits + 6L * rows.layout().objects);
  }

  void append(Columns source, int[] chosen, int count) {
    int from = rows.size();
    rows.append(source, chosen, count);
    measureFrom(from);
  }

  /** Counts the rows that were added since there were so many, or all if the layout has widened. */
  void measureFrom(int from) {
    if (!measured.equals(rows.layout())) {
      measured = rows.layout();
      misses = new int[measured.objects];
      objectBytes = 0;
      from = 0;
    }
    // A string that is the whole value is seldom one of a few.
    boolean shares = measured.kind == Layout.Kind.RECORD;
    for (int o = 0; o < misses.length; o++) {
      Object[] objects = rows.objects()[o];
      for (int row = from; row < rows.size(); row++) {
        if (!(shares && misses[o] < RECENT_STRINGS && share(objects, row, o))) {
          objectBytes += noting(row, Footprint.of(objects[row]));
        }
      }
    }
  }

  /** Returns the bytes, which belong to that row. */
  long noting(int row, long bytes) {
    if (bytes > LARGE) {
      large.set(row);
    }
    return bytes;
  }

  private boolean share(Object[] objects, int row, int column) {
    if (!(objects[row] instanceof String text) || text.length() > MAX_SHARED_LENGTH) {
      return false;
    } else if (recent.length == 0) {
      recent = new String[RECENT_STRINGS];
    }
    int at = ((text.hashCode() * 0x9E3779B9) >>> 16) % RECENT_STRINGS;
    if (text.equals(recent[at])) {
      objects[row] = recent[at];
      misses[column] = Math.max(0, misses[column] - 1);
      return true;
    }
    recent[at] = text;
    misses[column]++;
    return false;
  }
}
