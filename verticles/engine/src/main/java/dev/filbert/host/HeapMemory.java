package dev.filbert.host;

import dev.filbert.submitter.RunMemory;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A resumable run's memory on a host that has no store. It serves retries, and ends with the host.
 */
final class HeapMemory {
  private static final int ENTRY_BYTES = 300;

  private final long maxBytes;
  private final Map<String, byte[]> values = new HashMap<>();
  private long bytes;
  private int latestTry;

  HeapMemory(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  synchronized long bytes() {
    return bytes;
  }

  /** Fences off the earlier tries. */
  synchronized RunMemory forTry(int number) {
    latestTry = number;
    return new OfTry(number);
  }

  private synchronized byte @Nullable [] get(String key) {
    return values.get(key);
  }

  private synchronized void requireLatest(int number) {
    if (number != latestTry) {
      throw new IllegalStateException("A later try has taken over the run.");
    }
  }

  private synchronized boolean put(int number, String key, byte[] value, long bound) {
    requireLatest(number);
    byte[] earlier = values.get(key);
    long total = bytes + value.length + (earlier == null ? ENTRY_BYTES : -earlier.length);
    if (total <= bound) {
      values.put(key, value);
      bytes = total;
    }
    return total <= bound;
  }

  private final class OfTry implements RunMemory {
    private final int number;

    OfTry(int number) {
      this.number = number;
    }

    @Override
    public int tryNumber() {
      return number;
    }

    @Override
    public byte @Nullable [] recall(String key) {
      return get(key);
    }

    @Override
    public boolean record(String key, byte[] value) {
      return put(number, key, value, maxBytes);
    }

    @Override
    public void note(String key, byte[] value) {
      put(number, key, value, Long.MAX_VALUE);
    }

    @Override
    public void requireOwner() {
      requireLatest(number);
    }

    @Override
    public @Nullable Path checkpointFolder() {
      return null;
    }
  }
}
