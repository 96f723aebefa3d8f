package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.Partitioner;
import dev.filbert.column.Columns;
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

  /** The bounds as rising numbers, if they are whole numbers or strings in their natural order. */
  private final long @Nullable [] words;

  /** What bounds that are strings all start with. Their words hold the next characters. */
  private final @Nullable String sharedStart;

  public RangePartitioner(int partitions, List<Object> bounds, SortOrder order) {
    this.partitions = partitions;
    this.bounds = bounds.toArray();
    this.order = order;
    boolean areWhole = order.custom() == null && !bounds.isEmpty();
    boolean areText = areWhole;
    for (Object bound : bounds) {
      areWhole &= bound instanceof Long || bound instanceof Integer;
      areText &= bound instanceof String;
    }
    sharedStart =
        areText ? startOf((String) bounds.get(0), (String) bounds.get(bounds.size() - 1)) : null;
    words = areWhole || areText ? new long[bounds.size()] : null;
    for (int i = 0; words != null && i < words.length; i++) {
      Object bound = bounds.get(i);
      words[i] =
          rising(
              sharedStart == null
                  ? ((Number) bound).longValue()
                  : wordOf((String) bound, sharedStart.length()));
    }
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
    Class<?> type = keys.layout().type;
    boolean isWhole = sharedStart == null && (type == long.class || type == int.class);
    for (int i = 0; i < keys.size(); i++) {
      into[i] =
          isWhole && words != null
              ? below(words, rising(keys.bits()[0][i]))
              : partitionOf(keys.get(i));
    }
  }

  private long rising(long word) {
    return order.ascending() ? word : ~word;
  }

  private static String startOf(String first, String last) {
    int length = Arrays.mismatch(first.toCharArray(), last.toCharArray());
    return first.substring(0, Math.max(0, length));
  }

  /** Four characters, as a number whose order never contradicts theirs. */
  private static long wordOf(String text, int start) {
    long word = 0;
    for (int i = start; i < start + 4; i++) {
      word = word << Character.SIZE | (i < text.length() ? text.charAt(i) : 0);
    }
    return word ^ Long.MIN_VALUE;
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
    if (words != null
        && sharedStart != null
        && key instanceof String text
        && text.startsWith(sharedStart)) {
      long word = rising(wordOf(text, sharedStart.length()));
      int partition = below(words, word);
      if (partition == words.length || words[partition] != word) {
        return partition;
      }
    }
    int found = Arrays.binarySearch(bounds, key, order);
    return found < 0 ? ~found : found;
  }
}
