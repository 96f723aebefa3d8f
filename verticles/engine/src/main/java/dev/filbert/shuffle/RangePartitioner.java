package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.Partitioner;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.sort.SortOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Partitions into ranges: partition i ends with {@code bounds[i]}, and the last has the rest. */
public final class RangePartitioner implements Partitioner<Object> {
  private static final long serialVersionUID = 1L;

  private final int partitions;
  private final Object[] bounds;
  private final transient SortOrder order;

  /** The bounds, made to rise, if they are whole numbers in their natural order. */
  private final long @Nullable [] wholeBounds;

  public RangePartitioner(int partitions, List<Object> bounds, SortOrder order) {
    this.partitions = partitions;
    this.bounds = bounds.toArray();
    this.order = order;
    boolean areWhole = order.custom() == null && !bounds.isEmpty();
    long[] numbers = new long[bounds.size()];
    for (int i = 0; areWhole && i < numbers.length; i++) {
      areWhole = this.bounds[i] instanceof Long || this.bounds[i] instanceof Integer;
      numbers[i] =
          areWhole ? ((Number) this.bounds[i]).longValue() ^ (order.ascending() ? 0 : -1) : 0;
    }
    wholeBounds = areWhole ? numbers : null;
  }

  /**
   * Bounds that cut weighted samples into ranges of about equal weight. There are fewer if keys
   * repeat, since equal keys stay together.
   */
  public static List<Object> boundsOf(
      List<Pair<Object, Double>> samples, int partitions, SortOrder order) {
    samples.sort((a, b) -> order.compare(a.key(), b.key()));
    double share = samples.stream().mapToDouble(Pair::value).sum() / partitions;
    List<Object> bounds = new ArrayList<>();
    double weight = 0;
    for (Pair<Object, Double> sample : samples) {
      weight += sample.value();
      if (bounds.size() < partitions - 1
          && weight >= share * (bounds.size() + 1)
          && (bounds.isEmpty() || order.compare(bounds.get(bounds.size() - 1), sample.key()) < 0)) {
        bounds.add(sample.key());
      }
    }
    return bounds;
  }

  void partitionsOf(Columns keys, int[] into) {
    Layout layout = keys.layout();
    boolean isWhole = layout.type == long.class || layout.type == int.class;
    long[] numbers = isWhole ? wholeBounds : null;
    long flip = order.ascending() ? 0 : -1;
    for (int i = 0; i < keys.size(); i++) {
      into[i] =
          numbers == null ? partitionOf(keys.get(i)) : below(numbers, keys.bits()[0][i] ^ flip);
    }
  }

  /** How many of the rising numbers are less than the key. No branch depends on the key. */
  private static int below(long[] numbers, long key) {
    int start = 0;
    for (int left = numbers.length; left > 1; left -= left / 2) {
      start += numbers[start + left / 2] < key ? left / 2 : 0;
    }
    return start + (numbers[start] < key ? 1 : 0);
  }

  @Override
  public int partitions() {
    return partitions;
  }

  @Override
  public int partitionOf(Object key) {
    int found = Arrays.binarySearch(bounds, key, order);
    return found < 0 ? ~found : found;
  }
}
