package dev.filbert.shuffle;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Numbers keys in the order that they first appear, by open addressing. Since that order does not
 * depend on the hash, neither does any output.
 */
final class KeyIndex {
  /** The heap that a key takes besides its object, allowing for arrays that have just doubled. */
  static final int BYTES_PER_KEY = 32;

  /** A probe this long means keys that were made to collide. */
  private static final int SUSPICIOUS_PROBE = 256;

  private final Column keys = new Column();

  /**
   * Each slot is 0, or a key's number plus 1 in the bits of the mask and its hash in the others.
   */
  private int[] slots = new int[32];

  private int mask = slots.length - 1;
  private long seed;

  int size() {
    return keys.size();
  }

  Object key(int id) {
    return keys.get(id);
  }

  /** The key's number or, if it is absent, a negative number for {@link #add}. */
  int find(Object key) {
    return keys.holdsLongs() && key instanceof Long number ? findLong(number) : findObject(key);
  }

  /** Adds a key, given what {@link #find} has just returned for it. Returns its number. */
  int add(Object key, int miss) {
    int id = keys.size();
    int hash = hashOf(key);
    keys.add(key);
    slots[~miss] = (hash & ~mask) | (id + 1);
    if (id >= mask / 2) {
      rebuild(slots.length * 2);
    } else if (((~miss - hash) & mask) > SUSPICIOUS_PROBE && seed == 0) {
      seed = ThreadLocalRandom.current().nextLong() | 1;
      rebuild(slots.length);
    }
    return id;
  }

  private int findLong(long key) {
    int hash = (int) Keys.hash(key + seed);
    for (int at = hash & mask; ; at = (at + 1) & mask) {
      int slot = slots[at];
      if (slot == 0) {
        return ~at;
      } else if (((slot ^ hash) & ~mask) == 0 && keys.longAt((slot & mask) - 1) == key) {
        return (slot & mask) - 1;
      }
    }
  }

  private int findObject(Object key) {
    int hash = hashOf(key);
    for (int at = hash & mask; ; at = (at + 1) & mask) {
      int slot = slots[at];
      if (slot == 0) {
        return ~at;
      } else if (((slot ^ hash) & ~mask) == 0 && Keys.equal(key, keys.get((slot & mask) - 1))) {
        return (slot & mask) - 1;
      }
    }
  }

  private int hashOf(Object key) {
    return (int) (seed == 0 ? Keys.hash(key) : Keys.hash(key, seed));
  }

  private void rebuild(int capacity) {
    slots = new int[capacity];
    mask = capacity - 1;
    for (int id = 0; id < keys.size(); id++) {
      int hash = keys.holdsLongs() ? (int) Keys.hash(keys.longAt(id) + seed) : hashOf(keys.get(id));
      int at = hash & mask;
      while (slots[at] != 0) {
        at = (at + 1) & mask;
      }
      slots[at] = (hash & ~mask) | (id + 1);
    }
  }
}
