package dev.filbert.sort;

import dev.filbert.column.Batches;
import dev.filbert.column.Layout;
import dev.filbert.flow.Workspace;
import dev.filbert.key.Keys;
import dev.filbert.serial.Decoder;
import dev.filbert.serial.Footprint;
import dev.filbert.sort.PackedKeys.Level;
import dev.filbert.sort.PackedKeys.Reading;
import dev.filbert.storage.ColumnFrame;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Sorts packed pairs where they lie. It orders references to them by the first word of their keys,
 * those that tie by the next word, and so on. It builds keys only where words cannot tell.
 */
@SuppressWarnings("NullAway") // The arrays are made when it is sorted.
final class SortBuffer extends Cursor {
  /** A word, a reference, and their copies during the sort. */
  private static final int BYTES_PER_PAIR = 24;

  /** A reference is a frame's number, and then a row's in so many bits. */
  private static final int ROW_BITS = Integer.numberOfTrailingZeros(Batches.MAX_ROWS);

  private static final int ROW_MASK = Batches.MAX_ROWS - 1;

  /** Keys that agree in more words are quicker to compare. */
  private static final int MAX_WORDS = 64;

  /** This many built keys stay in the processor's cache, and die before the next collection. */
  private static final int KEYS_PER_GROUP = 256;

  private static final int MAX_SPLITTERS = 1023;

  private final SortOrder order;
  private final Workspace workspace;
  private final Map<Layout, PackedKeys> layouts = new HashMap<>();
  private ColumnFrame[] frames = new ColumnFrame[4];
  private PackedKeys[] keys = new PackedKeys[4];
  private List<Level> levels = List.of();
  private int frameCount;
  private int count;
  private long bytes;
  private long[] words;
  private int[] references;
  private RadixSort radix;
  private int next;

  @SuppressWarnings("UnusedVariable") // Storing what was prefetched keeps the loads alive.
  private int prefetched;

  SortBuffer(SortOrder order, Workspace workspace) {
    this.order = order;
    this.workspace = workspace;
  }

  long bytes() {
    return bytes;
  }

  boolean isFull() {
    return bytes > workspace.tableMemory() || frameCount == Integer.MAX_VALUE >> ROW_BITS;
  }

  void add(ColumnFrame packed) {
    if (frameCount == frames.length) {
      frames = Arrays.copyOf(frames, 2 * frameCount);
      keys = Arrays.copyOf(keys, 2 * frameCount);
    }
    PackedKeys its = layouts.computeIfAbsent(packed.layout, pairs -> new PackedKeys(pairs, order));
    if (frameCount == 0) {
      levels = its.levels;
    } else if (its != keys[0] && !its.pairs.parts.get(0).equals(keys[0].pairs.parts.get(0))) {
      levels = PackedKeys.BY_COMPARISON;
    }
    frames[frameCount] = packed;
    keys[frameCount++] = its;
    count += packed.rows;
    bytes += packed.bytes() + (long) BYTES_PER_PAIR * packed.rows;
    if (!its.pairs.parts.get(0).isFlat) {
      // Keys that are objects may be much larger once they are built to be compared.
      bytes += packed.rows * Footprint.of(its.at(packed, 0));
    }
  }

  /** The pairs in order. Those with equal keys stay in the order that they came. */
  Cursor sorted() {
    words = new long[count];
    references = new int[count];
    radix = new RadixSort(words, references);
    boolean isGuess = count > 0 && keys[0].isGuess;
    if (isGuess && (count < KEYS_PER_GROUP || levels.containsAll(PackedKeys.BY_COMPARISON))) {
      levels = PackedKeys.BY_COMPARISON;
      isGuess = false;
    }
    sortAll();
    if (isGuess && !isSorted()) {
      levels = PackedKeys.BY_COMPARISON;
      sortAll();
    }
    words = null;
    radix = null;
    return this;
  }

  @Override
  boolean advance() {
    if (next == count) {
      return false;
    }
    frame = frames[references[next] >>> ROW_BITS];
    row = references[next++] & ROW_MASK;
    return true;
  }

  private void sortAll() {
    for (int f = 0, at = 0; f < frameCount; f++) {
      for (int r = 0; r < frames[f].rows; r++) {
        references[at++] = f << ROW_BITS | r;
      }
    }
    sort(0, count, 0, 0, 0);
  }

  /** Checks a guess, with one comparison for each pair. */
  private boolean isSorted() {
    Object[] built = new Object[KEYS_PER_GROUP];
    for (int start = 0; start + 1 < count; start += built.length - 1) {
      int length = Math.min(built.length, count - start);
      prefetch(start, start + length);
      for (int i = 0; i < length; i++) {
        built[i] = keyAt(start + i);
      }
      for (int i = 1; i < length; i++) {
        int sign = order.compare(built[i - 1], built[i]);
        if (sign > 0 || (sign == 0 && references[start + i - 1] > references[start + i])) {
          return false;
        }
      }
    }
    return true;
  }

  /** Sorts pairs whose keys agree before a level, and in so many of its characters. */
  private void sort(int start, int end, int depth, int skipped, int wordsRead) {
    if (end - start < 2 || depth == levels.size()) {
      return;
    }
    workspace.checkNotKilled();
    Level level = levels.get(depth);
    if (level.reading() == Reading.COMPARED || wordsRead == MAX_WORDS) {
      compare(start, end);
      return;
    }
    long direction = order.ascending() ? 0 : -1;
    int units = 0;
    if (level.reading() == Reading.TEXT) {
      skipped = sharedStart(start, end, level.array(), skipped);
      units = Decoder.NARROW_UNITS;
      if (!readText(start, end, level.array(), skipped, units, direction)) {
        units = Decoder.WIDE_UNITS;
        readText(start, end, level.array(), skipped, units, direction);
      }
    } else {
      for (int i = start; i < end; i++) {
        int at = references[i];
        words[i] = PackedKeys.wordOf(level, frames[at >>> ROW_BITS], at & ROW_MASK) ^ direction;
      }
    }
    radix.sort(start, end);
    for (int from = start, to; from < end && (units > 0 || depth + 1 < levels.size()); from = to) {
      to = endOfTie(from, end);
      if (to - from > 1) {
        boolean goesOn = units > 0 && Decoder.goesOn(words[from] ^ direction);
        sort(from, to, goesOn ? depth : depth + 1, goesOn ? skipped + units : 0, wordsRead + 1);
      }
    }
  }

  /** How many characters the strings start with alike, as paths and URLs do. */
  private int sharedStart(int start, int end, int array, int skipped) {
    ColumnFrame first = frames[references[start] >>> ROW_BITS];
    int firstPlace = first.placeOf(array, references[start] & ROW_MASK);
    int shared = Integer.MAX_VALUE;
    for (int i = start + 1; i < end; i++) {
      ColumnFrame its = frames[references[i] >>> ROW_BITS];
      int place = its.placeOf(array, references[i] & ROW_MASK);
      shared = its.decoder.agreement(place, first.decoder, firstPlace, skipped, shared);
      if (shared < skipped + Decoder.WIDE_UNITS) {
        return skipped;
      }
    }
    return shared;
  }

  /** Tells whether all characters were narrow enough for so many to a word. */
  private boolean readText(int start, int end, int array, int skipped, int units, long direction) {
    for (int i = start; i < end; i++) {
      words[i] = frames[references[i] >>> ROW_BITS].placeOf(array, references[i] & ROW_MASK);
    }
    for (int i = start; i < end; i++) {
      long word = frames[references[i] >>> ROW_BITS].decoder.wordAt((int) words[i], skipped, units);
      if (word == Decoder.TOO_WIDE) {
        return false;
      }
      words[i] = word ^ direction;
    }
    return true;
  }

  private int endOfTie(int start, int limit) {
    int end = start + 1;
    while (end < limit && words[end] == words[start]) {
      end++;
    }
    return end;
  }

  private void prefetch(int start, int end) {
    int sum = 0;
    for (int i = start; i < end; i++) {
      sum += frames[references[i] >>> ROW_BITS].numbers.prefetch(references[i] & ROW_MASK);
    }
    prefetched = sum;
  }

  private Object keyAt(int index) {
    int number = references[index] >>> ROW_BITS;
    return keys[number].at(frames[number], references[index] & ROW_MASK);
  }

  /** Many keys are first cut into groups by a sorted sample of them, the splitters. */
  private void compare(int start, int end) {
    int length = end - start;
    if (length < 8 * KEYS_PER_GROUP) {
      compareAll(start, end);
      return;
    }
    Object[] splitters = new Object[Math.min(MAX_SPLITTERS, length / KEYS_PER_GROUP)];
    Arrays.setAll(splitters, i -> keyAt(start + Keys.partition(Keys.hash(i), length)));
    Arrays.sort(splitters, order);
    // An odd group has the keys that equal a splitter, and so is in order already.
    for (int i = start; i < end; i++) {
      int found = Arrays.binarySearch(splitters, keyAt(i), order);
      words[i] = found >= 0 ? 2L * found + 1 : 2L * ~found;
    }
    radix.sort(start, end);
    for (int from = start, to; from < end; from = to) {
      to = endOfTie(from, end);
      if (words[from] % 2 == 0 && to - from > 1) {
        compareAll(from, to);
      }
    }
  }

  private void compareAll(int start, int end) {
    record Tied(Object key, int reference) {}
    Tied[] tied = new Tied[end - start];
    prefetch(start, end);
    Arrays.setAll(tied, i -> new Tied(keyAt(start + i), references[start + i]));
    Arrays.sort(tied, (a, b) -> order.compare(a.key, b.key));
    for (int i = 0; i < tied.length; i++) {
      references[start + i] = tied[i].reference;
    }
  }
}
