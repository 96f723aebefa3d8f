package dev.filbert.table;

import dev.filbert.column.Batches;
import dev.filbert.column.ColumnKeys;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.Use;
import dev.filbert.key.Keys;
import dev.filbert.serial.Codec;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Numbers keys in the order that they first appear, by open addressing. Since that order does not
 * depend on the hash, neither does any output. It takes a batch of keys at a time, column by
 * column.
 */
final class KeyIndex {
  static final int ABSENT = -1;

  /** For 8 bytes in an array that has room to grow. A key takes as much in slots. */
  private static final int BYTES_PER_WORD = 12;

  /** A probe this long means keys that were made to collide. */
  private static final int SUSPICIOUS_PROBE = 256;

  /** A table of up to so many keys stays in the processor's nearest caches. */
  private static final int FEW_KEYS = 512;

  /** A direct index of this many numbers is no burden, however few of them are keys. */
  private static final int SMALL_RANGE = 1 << 18;

  /** A first batch with fewer keys promises too little for {@link KeyCodes}. */
  private static final int CODES_FROM = 64;

  private final Codec codec;
  private final KeptColumns kept;
  private final Columns keys;
  private final Columns positions = new Columns(Use.WHOLE);

  /**
   * Each slot is 0, or a key's number plus 1 in the bits of the mask and its hash in the others.
   * There are none while the keys are whole numbers that never fall or that lie close, or have
   * codes.
   */
  private int[] slots = {};

  /** For whole numbers that lie close: each one's key's number plus 1, from the least on. */
  private int[] direct = {};

  private long least;
  private @Nullable KeyCodes codes;
  private boolean isReader;
  private int mask;
  private long seed;
  private @Nullable ShortStrings packed;

  // What is known of the current batch.
  private int[] ids = {};
  private long[] hashes = {};
  private long[] differences = {};
  private final ShortStrings words = new ShortStrings();

  /** The rows whose keys must still be looked for. */
  private int[] pending = {};

  /**
   * The rows that bring new keys. The last {@link #waiting} of those are not yet in the columns.
   */
  private int[] firsts = {};

  private int added;
  private int waiting;

  @SuppressWarnings("UnusedVariable") // Storing what was prefetched keeps the loads alive.
  private int prefetched;

  KeyIndex(Codec codec) {
    this(codec, new KeptColumns());
  }

  private KeyIndex(Codec codec, KeptColumns kept) {
    this.codec = codec;
    this.kept = kept;
    keys = kept.rows;
  }

  /** Another thread's way to find the keys, once no more are added and there are slots. */
  KeyIndex reader() {
    var reader = new KeyIndex(Codec.ENGINE, kept);
    reader.isReader = true;
    reader.slots = slots;
    reader.mask = mask;
    reader.seed = seed;
    reader.packed = packed;
    return reader;
  }

  int size() {
    return keys.size();
  }

  Columns keys() {
    return keys;
  }

  /** The rows that brought new keys to the last {@link #addAll}. */
  int[] firsts() {
    return firsts;
  }

  /** Notes, if the last batch has them, the positions of the keys that it has brought. */
  void notePositions(Columns ofBatch) {
    if (ofBatch.size() > 0) {
      positions.append(ofBatch, firsts, keys.size() - positions.size());
    }
  }

  /**
   * Where each key first came in its operator's input. The keys of the first table, whose pairs
   * have no positions, precede all that an {@link Overflow} numbers.
   */
  Columns positions() {
    for (int id = positions.size(); id < keys.size(); id++) {
      positions.add((long) Integer.MIN_VALUE + id);
    }
    return positions;
  }

  long bytes() {
    long words = (slots.length + direct.length == 0 ? 0 : 1L) + (packed == null ? 0 : 2);
    return kept.bytes()
        + BYTES_PER_WORD * (words * keys.size() + positions.size())
        + (codes == null ? 0 : codes.index().bytes());
  }

  /** The number of each key, or {@link #ABSENT}, in an array that the next call reuses. */
  int[] findAll(Columns batch) {
    prepareFor(batch);
    makeSlots(0);
    for (int count = findMost(batch), p = 0; p < count; p++) {
      ids[pending[p]] = Math.max(ABSENT, find(batch, pending[p]));
    }
    return ids;
  }

  /** The same, adding the keys that are absent: copies of them, if they are {@code shared}. */
  int[] addAll(Columns batch, boolean shared) {
    prepareFor(batch);
    if (batch.size() == 0 || addIntegers(batch) || addCoded(batch)) {
      return ids;
    }
    makeSlots(batch.size());
    for (int count = findMost(batch), p = 0; p < count; p++) {
      int id = find(batch, pending[p]);
      ids[pending[p]] = id >= 0 ? id : add(batch, pending[p], ~id, shared);
    }
    keepWaiting(batch, shared);
    return ids;
  }

  /** Makes sure that there are slots, with room for so many more keys. */
  void makeSlots(int more) {
    int needed = 2 * (keys.size() + more);
    codes = null;
    if (isTooSmallFor(more)) {
      rebuild(Integer.highestOneBit(needed | 8) * (needed < 1 << 15 ? 4 : 2));
    } else if (packed == null
        && more > 0
        && keys.size() > FEW_KEYS
        && keys.size() - added <= FEW_KEYS) {
      rebuild(slots.length);
    }
    added = 0;
  }

  private void prepareFor(Columns batch) {
    int count = batch.size();
    if (ids.length < count) {
      int capacity = Math.max(count, Math.min(Batches.MAX_ROWS, 4 * count));
      ids = new int[capacity];
      hashes = new long[capacity];
      differences = new long[capacity];
      pending = new int[capacity];
      firsts = new int[capacity];
    }
  }

  /** Numbers whole numbers without hashing them, if they allow that. Tells whether they did. */
  private boolean addIntegers(Columns batch) {
    if (!batch.holdsIntegers() || (keys.size() > 0 && keys.layout().type != batch.layout().type)) {
      return false;
    } else if (slots.length > 0 && isTooSmallFor(batch.size()) && widenDirect(batch)) {
      slots = new int[0];
    }
    return slots.length == 0 && ((direct.length == 0 && addRising(batch)) || addClose(batch));
  }

  /** The same for keys of several components. */
  private boolean addCoded(Columns batch) {
    Layout layout = batch.layout();
    if (keys.size() + slots.length == 0
        && batch.size() >= CODES_FROM
        && !layout.parts.isEmpty()
        && KeyCodes.suit(layout)) {
      codes = new KeyCodes(layout);
    } else if (codes == null || !keys.layout().equals(layout)) {
      return false;
    }
    batch.clearAbsent(0);
    int[] found = codes.addAll(keys, batch);
    if (found != null) {
      int count = codes.index().size() - keys.size();
      System.arraycopy(found, 0, ids, 0, batch.size());
      System.arraycopy(codes.index().firsts, 0, firsts, 0, count);
      kept.append(batch, firsts, count);
    }
    return found != null;
  }

  private boolean isTooSmallFor(int more) {
    return 2 * (keys.size() + more) >= slots.length;
  }

  private boolean addRising(Columns batch) {
    long[] numbers = batch.bits()[0];
    int last = keys.size() - 1;
    long previous = last < 0 ? numbers[0] - 1 : keys.longAt(last);
    int count = 0;
    for (int i = 0; i < batch.size(); i++) {
      if (numbers[i] < previous) {
        return false;
      }
      firsts[count] = i;
      count += isSet(numbers[i] ^ previous);
      ids[i] = last + count;
      previous = numbers[i];
    }
    kept.append(batch, firsts, count);
    return true;
  }

  private boolean addClose(Columns batch) {
    long[] numbers = batch.bits()[0];
    long outside = 0;
    for (int i = 0; i < batch.size(); i++) {
      outside |= (numbers[i] - least) | (direct.length - 1 - (numbers[i] - least));
    }
    if (outside < 0 && !widenDirect(batch)) {
      return false;
    }
    int count = 0;
    for (int i = 0; i < batch.size(); i++) {
      int at = (int) (numbers[i] - least);
      if (direct[at] == 0) {
        firsts[count++] = i;
        direct[at] = keys.size() + count;
      }
      ids[i] = direct[at] - 1;
    }
    kept.append(batch, firsts, count);
    return true;
  }

  private boolean widenDirect(Columns batch) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (Columns numbers : List.of(keys, batch)) {
      for (int i = 0; i < numbers.size(); i++) {
        min = Math.min(min, numbers.longAt(i));
        max = Math.max(max, numbers.longAt(i));
      }
    }
    long count = (long) keys.size() + batch.size();
    if (max - min < 0
        || max - min > Math.min(1 << 28, 4 * count + Math.min(SMALL_RANGE, 256 * count))) {
      return false;
    }
    // Room at both ends keeps widening rare. It may wrap around, as the distances then do.
    int room = (int) (max - min) / 4 + 1;
    least = min - room;
    direct = new int[(int) (max - min) + 2 * room];
    for (int id = 0; id < keys.size(); id++) {
      direct[(int) (keys.longAt(id) - least)] = id + 1;
    }
    return true;
  }

  /**
   * Finds the keys that are quick to find, and returns how many it has left {@link #pending}. Few
   * of its branches depend on the table, so many cache misses are under way at once.
   */
  private int findMost(Columns batch) {
    int count = batch.size();
    batch.clearAbsent(0);
    hash(batch, words, hashes);
    if (count == 1 || keys.size() == 0 || !keys.layout().equals(batch.layout())) {
      Arrays.fill(differences, 0, count, 1);
    } else if (packed != null) {
      guessIds(count);
      packed.compare(ids, words, count, differences);
    } else {
      guessIds(count);
      for (int b = 0; b < keys.bits().length; b++) {
        compare(keys.bits()[b], batch.bits()[b], count);
      }
      for (int o = 0; o < keys.objects().length; o++) {
        compare(keys.objects()[o], batch.objects()[o], count);
      }
    }
    int wrong = 0;
    for (int i = 0; i < count; i++) {
      pending[wrong] = i;
      wrong += isSet(differences[i]);
    }
    return wrong;
  }

  private void hash(Columns rows, ShortStrings packing, long[] into) {
    if (packed == null) {
      ColumnKeys.hashes(rows, seed, into);
    } else {
      packing.packAll(rows, seed, into);
    }
  }

  /** Takes each key's number from whichever of its first two slots has its hash, or else 0. */
  private void guessIds(int count) {
    int[] table = slots;
    int low = mask;
    for (int i = 0; i < count; i++) {
      int hash = (int) hashes[i];
      int first = table[hash & low] ^ (hash & ~low);
      int second = table[(hash + 1) & low] ^ (hash & ~low);
      // With its hash taken out, a slot that matches is at most the mask.
      int takesFirst = isSet(first & ~low) - 1;
      int takesSecond = (isSet(second & ~low) - 1) & ~takesFirst;
      int id = ((first & takesFirst) | (second & takesSecond)) - 1;
      ids[i] = id & ~(id >> 31);
      differences[i] = 0;
    }
  }

  private void compare(long[] known, long[] sought, int count) {
    for (int i = 0; i < count; i++) {
      differences[i] |= known[ids[i]] ^ sought[i];
    }
  }

  private void compare(Object[] known, Object[] sought, int count) {
    // Of two equal strings a small table keeps the newer, which a dictionary will give it again.
    boolean renews = keys.size() <= FEW_KEYS && !isReader;
    int lengths = 0;
    for (int i = 0; keys.size() > FEW_KEYS && i < count; i++) {
      lengths += known[ids[i]] instanceof String text ? text.length() : 0;
    }
    prefetched = lengths;
    for (int i = 0; i < count; i++) {
      Object key = sought[i];
      if (known[ids[i]] != key && differences[i] == 0) {
        if (!Keys.equal(key, known[ids[i]])) {
          differences[i] = 1;
        } else if (renews && key instanceof String) {
          known[ids[i]] = key;
        }
      }
    }
  }

  /** The key's number or, if it is absent, the complement of the slot where it belongs. */
  private int find(Columns batch, int i) {
    int hash = (int) hashes[i];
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
    if (packed != null && words.has(i)) {
      return packed.matches(id, words, i);
    }
    boolean waits = id >= keys.size();
    Columns others = waits ? batch : keys;
    int row = waits ? firsts[added - waiting + id - keys.size()] : id;
    return batch.looksLike(i, others, row) || Keys.equal(batch.get(i), others.get(row));
  }

  private int add(Columns batch, int i, int at, boolean shared) {
    int id = keys.size() + waiting++;
    int hash = (int) hashes[i];
    firsts[added++] = i;
    slots[at] = (hash & ~mask) | (id + 1);
    if (packed != null) {
      packed.copy(id, words, i);
    }
    if (((at - hash) & mask) > SUSPICIOUS_PROBE && seed == 0) {
      keepWaiting(batch, shared);
      seed = ThreadLocalRandom.current().nextLong() | 1;
      rebuild(slots.length);
      hash(batch, words, hashes);
    }
    return id;
  }

  private void keepWaiting(Columns batch, boolean shared) {
    int from = keys.size();
    if (batch.layout().isFlat && waiting == added) {
      keys.append(batch, firsts, added);
    } else {
      for (int n = added - waiting; n < added; n++) {
        Object key = batch.get(firsts[n]);
        keys.add(shared && !batch.layout().isFlat ? codec.detach(key) : key);
      }
    }
    waiting = 0;
    kept.measureFrom(from);
  }

  private void rebuild(int capacity) {
    direct = new int[0];
    slots = new int[capacity];
    mask = capacity - 1;
    boolean packs =
        keys.layout().type == String.class && keys.size() > FEW_KEYS && ShortStrings.suit(keys);
    packed = packs ? new ShortStrings() : null;
    long[] all = new long[keys.size()];
    hash(keys, packed == null ? words : packed, all);
    for (int id = 0; id < all.length; id++) {
      int at = (int) all[id] & mask;
      while (slots[at] != 0) {
        at = (at + 1) & mask;
      }
      slots[at] = ((int) all[id] & ~mask) | (id + 1);
    }
  }

  private static int isSet(long bits) {
    return (int) ((bits | -bits) >>> 63);
  }
}
