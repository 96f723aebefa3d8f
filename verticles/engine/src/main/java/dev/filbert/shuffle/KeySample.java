package dev.filbert.shuffle;

import dev.filbert.key.Keys;
import dev.filbert.serial.Codec;
import dev.filbert.serial.Footprint;
import java.util.ArrayList;
import java.util.List;

/** A reservoir of one partition's keys, which shrinks when they are large. */
public final class KeySample {
  private final List<Object> keys = new ArrayList<>();
  private final long maxBytes;
  private final int partition;
  private final long seed;
  private final Codec codec;
  private int size;
  private long seen;
  private long bytes;

  public KeySample(int size, long maxBytes, int partition, Codec codec) {
    this.size = size;
    this.maxBytes = maxBytes;
    this.partition = partition;
    this.codec = codec;
    seed = Keys.hash(partition);
  }

  public void offer(Object key) {
    long slot = seen < size ? seen : draw(seed + seen, seen + 1);
    seen++;
    if (slot < size) {
      keep((int) slot, codec.detach(key));
    }
  }

  public long seen() {
    return seen;
  }

  /** Where even one key is too large, only every so many partitions give theirs. */
  public List<Object> keys() {
    return bytes <= maxBytes || partition % (bytes / maxBytes) == 0 ? keys : List.of();
  }

  private void keep(int slot, Object key) {
    bytes += Footprint.of(key);
    if (slot == keys.size()) {
      keys.add(key);
    } else {
      bytes -= Footprint.of(keys.set(slot, key));
    }
    while (bytes > maxBytes && keys.size() > 1) {
      size = keys.size() - 1;
      int dropped = (int) draw(~seed + size, size + 1);
      bytes -= Footprint.of(keys.set(dropped, keys.get(size)));
      keys.remove(size);
    }
  }

  private static long draw(long state, long bound) {
    return Math.multiplyHigh(Keys.hash(state) >>> 1, 2 * bound);
  }
}
