package dev.filbert.table;

import dev.filbert.column.Batches;
import dev.filbert.column.ColumnKeys;
import dev.filbert.column.Columns;
import dev.filbert.column.Use;
import dev.filbert.key.Keys;
import dev.filbert.serial.Codec;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Numbers keys in the order that they first appear, by open addressing. Since that order does not
 * depend on the hash, neither does any output. It takes a batch of keys at a time.
 */
final class KeyIndex {
  static final int ABSENT = -1;

  /** The heap that a key takes besides its object, allowing for arrays that have just doubled. */
  private static final int BYTES_PER_KEY = 32;

  /** A probe this long means keys that were made to collide. */
  private static final int SUSPICIOUS_PROBE = 256;

  /** A smaller table stays in the processor's cache by itself. */
  static final int PREFETCH_FROM = 1 << 14;

  /** A Latin-1 string of up to this length fits into two words, with its length. */
  private static final int MAX_PACKED_LENGTH = 15;

  private final Codec codec;
  private final Columns keys = new Columns(Use.WHOLE);
  private final Columns positions = new Columns(Use.WHOLE);

  /**
   * Each slot is 0, or a key's number plus 1 in the bits of the mask and its hash in the others.
   */
  private int[] slots = new int[32];

  /** Two words for each key that is a short string, so that comparing it follows no reference. */
  private long[] packed = {};

  private int mask = slots.length - 1;
  private long seed;
  private long bytes;

  // What is known of the current batch.
  private int[] ids = {};
  private int[] hashes = {};
  private long[] words = {};

  /** The positions in the batch whose keys must still be looked for. */
  private int[] pending = {};

  @SuppressWarnings("UnusedVariable") // Storing what was prefetched keeps the loads alive.
  private long prefetched;

  KeyIndex(Codec codec) {
    this.codec = codec;
  }

  int size() {
    return keys.size();
  }

  Columns keys() {
    return keys;
  }

  /**
   * Where a key first came in its operator's input. The keys of the first table, whose pairs have
   * no positions, precede all that an {@link Overflow} numbers.
   */
  long positionOf(int id) {
    return positions.size() > 0 ? positions.longAt(id) : Integer.MIN_VALUE + id;
  }

  long bytes() {
    return bytes;
  }

  /** The number of each key, or {@link #ABSENT}, in an array that the next call reuses. */
  int[] findAll(Columns batch) {
    for (int count = findMost(batch), p = 0; p < count; p++) {
      int i = pending[p];
      ids[i] = Math.max(ABSENT, find(batch, i));
    }
    return ids;
  }

  /** The same, adding the keys that are absent: copies of them, if they are {@code shared}. */
  int[] addAll(Columns batch, boolean shared) {
    for (int count = findMost(batch), p = 0; p < count; p++) {
      int i = pending[p];
      int id = find(batch, i);
      ids[i] = id >= 0 ? id : add(batch, i, ~id, shared);
    }
    return ids;
  }

  /** The same, noting the position of each new key. */
  int[] addAll(Columns batch, Columns places, boolean shared) {
    addAll(batch, shared);
    for (int i = 0; i < places.size(); i++) {
      if (ids[i] == positions.size()) {
        positions.addFrom(places, i);
        bytes += Long.BYTES;
      }
    }
    return ids;
  }

  /** Finds the keys that are quick to find, and returns how many it has left {@link #pending}. */
  private int findMost(Columns batch) {
    int count = batch.size();
    if (ids.length < count) {
      int capacity = Math.max(count, Math.min(Batches.MAX_ROWS, 4 * count));
      ids = new int[capacity];
      hashes = new int[capacity];
      pending = new int[capacity];
      words = new long[2 * capacity];
    }
    hash(batch);
    if (batch.holdsLongs() && keys.holdsLongs() && keys.size() > 0) {
      guessIds(count);
      return checkGuesses(batch);
    } else if (count > 1 && keys.size() > PREFETCH_FROM) {
      guessIds(count);
      prefetch(count);
    }
    for (int i = 0; i < count; i++) {
      pending[i] = i;
    }
    return count;
  }

  private void hash(Columns batch) {
    int count = batch.size();
    if (batch.holdsLongs()) {
      for (int i = 0; i < count; i++) {
        hashes[i] = (int) Keys.hash(batch.longAt(i) + seed);
      }
    } else {
      for (int i = 0; i < count; i++) {
        hashes[i] =
            pack(batch.get(i), words, 2 * i)
                ? hashOfWords(words, 2 * i)
                : (int) ColumnKeys.hash(batch, i, seed);
      }
    }
  }

  /**
   * Takes each key's number from the likelier of its first two slots. Neither this nor checking the
   * guesses has a branch that depends on the table, so many cache misses are under way at once.
   */
  private void guessIds(int count) {
    for (int i = 0; i < count; i++) {
      int hash = hashes[i];
      int first = slots[hash & mask];
      int second = slots[(hash + 1) & mask];
      int differing = (first ^ hash) & ~mask;
      int takeSecond = (differing | -differing) >> 31;
      int id = ((first ^ ((first ^ second) & takeSecond)) & mask) - 1;
      ids[i] = id & ~(id >> 31);
    }
  }

  private int checkGuesses(Columns longs) {
    int wrong = 0;
    for (int i = 0; i < longs.size(); i++) {
      long differing = keys.longAt(ids[i]) ^ longs.longAt(i);
      pending[wrong] = i;
      wrong += (int) ((differing | -differing) >>> 63);
    }
    return wrong;
  }

  private void prefetch(int count) {
    long sum = 0;
    if (words[1] != 0 && packed.length >= 2 * keys.size()) {
      for (int i = 0; i < count; i++) {
        sum += packed[2 * ids[i]];
      }
    }
    prefetched = sum;
  }

  /** The key's number or, if it is absent, the complement of the slot where it belongs. */
  private int find(Columns batch, int i) {
    int hash = hashes[i];
    for (int at = hash & mask; ; at = (at + 1) & mask) {
      int slot = slots[at];
      if (slot == 0) {
        return ~at;
      } else if (((slot ^ hash) & ~mask) == 0 && matches(batch, i, (slot & mask) - 1)) {
        return (slot & mask) - 1;
      }
    }
  }

  private boolean matches(Columns batch, int i, int id) {
    if (batch.holdsLongs() && keys.holdsLongs()) {
      return batch.longAt(i) == keys.longAt(id);
    } else if (isPacked(batch, i)) {
      return 2 * id < packed.length
          && words[2 * i] == packed[2 * id]
          && words[2 * i + 1] == packed[2 * id + 1];
    }
    return Keys.equal(batch.get(i), keys.get(id));
  }

  private boolean isPacked(Columns batch, int i) {
    return !batch.holdsLongs() && words[2 * i + 1] != 0;
  }

  private int add(Columns batch, int i, int at, boolean shared) {
    int id = keys.size();
    if (shared && batch.holdsObjects()) {
      keys.add(codec.detach(batch.get(i)));
    } else {
      keys.addFrom(batch, i);
    }
    bytes += BYTES_PER_KEY + keys.footprintAt(id);
    if (isPacked(batch, i)) {
      if (2 * id >= packed.length) {
        packed = Arrays.copyOf(packed, 4 * id + 32);
      }
      packed[2 * id] = words[2 * i];
      packed[2 * id + 1] = words[2 * i + 1];
    }
    slots[at] = (hashes[i] & ~mask) | (id + 1);
    if (id >= mask / 2) {
      rebuild(slots.length * (slots.length < 2 * PREFETCH_FROM ? 4 : 2));
    } else if (((at - hashes[i]) & mask) > SUSPICIOUS_PROBE && seed == 0) {
      seed = ThreadLocalRandom.current().nextLong() | 1;
      rebuild(slots.length);
      hash(batch);
    }
    return id;
  }

  private void rebuild(int capacity) {
    slots = new int[capacity];
    mask = capacity - 1;
    for (int id = 0; id < keys.size(); id++) {
      boolean isPacked = 2 * id < packed.length && packed[2 * id + 1] != 0;
      int hash = isPacked ? hashOfWords(packed, 2 * id) : (int) ColumnKeys.hash(keys, id, seed);
      int at = hash & mask;
      while (slots[at] != 0) {
        at = (at + 1) & mask;
      }
      slots[at] = (hash & ~mask) | (id + 1);
    }
  }

  private int hashOfWords(long[] array, int at) {
    return (int)
        Keys.hash((array[at] + seed) * 0x9E3779B97F4A7C15L + Long.rotateLeft(array[at + 1], 29));
  }

  /** Packs a key into two words, if it is a short string. If not, the second word is 0. */
  private static boolean pack(Object key, long[] into, int at) {
    into[at + 1] = 0;
    if (!(key instanceof String text) || text.length() > MAX_PACKED_LENGTH) {
      return false;
    }
    long first = 0;
    long second = 0;
    int seen = 0;
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      seen |= unit;
      second = (second << 8) | (first >>> 56);
      first = (first << 8) | unit;
    }
    if (seen > 0xFF) {
      return false;
    }
    into[at] = first;
    into[at + 1] = second | ((text.length() + 1L) << 56);
    return true;
  }
}
