package dev.filbert.shuffle;

import dev.filbert.serial.Footprint;
import java.util.Arrays;
import java.util.List;

/** A shuffle's statuses, turned round so that a reducer meets only the maps that wrote to it. */
public final class MapOutputs {
  private final List<MapStatus> statuses;

  /** Each reducer's maps, one reducer after another. */
  private final int[] maps;

  // For each reducer, up to the last that has any: where its maps end, and the bytes they wrote.
  private int[] ends = {};
  private long[] bytes = {};
  private long heapBytes;

  public MapOutputs(List<MapStatus> statuses) {
    this.statuses = statuses;
    for (MapStatus status : statuses) {
      heapBytes = Math.min(Footprint.UNKEEPABLE, heapBytes + status.heapBytes());
      BucketSizes.forEach(status.bucketSizes(), this::count);
    }
    int total = 0;
    for (int reducer = 0; reducer < ends.length; reducer++) {
      int count = ends[reducer];
      ends[reducer] = total;
      total += count;
    }
    maps = new int[total];
    for (int i = 0; i < statuses.size(); i++) {
      int map = i;
      BucketSizes.forEach(
          status(map).bucketSizes(), (reducer, size) -> maps[ends[reducer]++] = map);
    }
  }

  MapStatus status(int map) {
    return statuses.get(map);
  }

  /** In order. */
  int[] mapsFor(int reducer) {
    return reducer < ends.length
        ? Arrays.copyOfRange(maps, reducer == 0 ? 0 : ends[reducer - 1], ends[reducer])
        : new int[0];
  }

  long bytesFor(int reducer) {
    return reducer < bytes.length ? bytes[reducer] : 0;
  }

  long heapBytes() {
    return heapBytes;
  }

  private void count(int reducer, byte size) {
    if (reducer >= ends.length) {
      ends = Arrays.copyOf(ends, 2 * reducer + 1);
      bytes = Arrays.copyOf(bytes, ends.length);
    }
    ends[reducer]++;
    bytes[reducer] += BucketSizes.expand(size);
  }
}
