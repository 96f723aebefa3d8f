package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Flow;
import dev.filbert.key.KeyMap;
import dev.filbert.key.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.ToIntBiFunction;

/** What draws elements by a seed. Each draw follows from the element's position. */
public final class Samples {
  private Samples() {}

  /** An operator that passes on some of its elements. */
  public sealed interface Drawing extends Operator {}

  /** Each element, {@code fraction} times on average. */
  public record Even(boolean withReplacement, double fraction, long seed) implements Drawing {
    @Override
    public Flow<?> open(Site site) throws Exception {
      return draw(site, seed, (record, random) -> copies(withReplacement, fraction, random));
    }
  }

  /** The same with a fraction for each key, from an encoded list of pairs. */
  public record ByKey(boolean withReplacement, byte[] fractions, long seed) implements Drawing {
    @Override
    public Flow<?> open(Site site) throws Exception {
      Map<Object, Double> byKey =
          KeyMap.of(site.workspace().codec().<List<Pair<Object, Double>>>decode(fractions));
      return draw(
          site,
          seed,
          (record, random) -> {
            Object key = ((Pair<?, ?>) record).key();
            Double fraction = byKey.get(key);
            if (fraction == null) {
              throw new PermanentFailure("sampleByKey() has no fraction for the key " + key + ".");
            }
            return copies(withReplacement, fraction, random);
          });
    }
  }

  /** The elements whose draw is in a range. Other ranges of one seed get the other elements. */
  public record Share(double from, double until, long seed) implements Drawing {
    @Override
    public Flow<?> open(Site site) throws Exception {
      return draw(
          site,
          seed,
          (record, random) -> {
            double drawn = random.nextDouble();
            return drawn >= from && drawn < until ? 1 : 0;
          });
    }
  }

  /**
   * Gives {@code quotas[i]} of the {@code sizes[i]} elements of partition i, and then the number
   * that it has. With empty arrays it only counts.
   */
  public record Pick(boolean withReplacement, long[] sizes, int[] quotas, long seed)
      implements Terminal {
    @Override
    public void run(Flow<Object> records, Site site, Downstream<Object> results) throws Exception {
      int partition = site.partition();
      long[] wanted =
          quotas.length == 0
              ? new long[0]
              : positions(
                  withReplacement, quotas[partition], sizes[partition], random(seed, partition));
      long[] seen = {0};
      int[] next = {0};
      records.pushTo(
          record -> {
            for (; next[0] < wanted.length && wanted[next[0]] == seen[0]; next[0]++) {
              results.accept(record);
            }
            seen[0]++;
          });
      if (sizes.length > 0 && seen[0] != sizes[partition]) {
        throw new PermanentFailure(
            "takeSample() found another number of elements than it had counted. Its input is not"
                + " repeatable: checkpoint it first.");
      }
      results.accept(seen[0]);
    }

    /** What picks {@code n} elements in all, from the partitions that this has counted. */
    public Pick of(int n, List<List<Object>> counted) {
      long[] found = counted.stream().mapToLong(part -> (Long) part.get(0)).toArray();
      long total = Arrays.stream(found).sum();
      int count = withReplacement && total > 0 ? n : (int) Math.min(n, total);
      int[] shares = new int[found.length];
      int partition = -1;
      long end = 0;
      for (long position : positions(withReplacement, count, total, random(seed, -1))) {
        while (position >= end) {
          end += found[++partition];
        }
        shares[partition]++;
      }
      return new Pick(withReplacement, found, shares, seed);
    }

    /** The elements that the partitions gave, in random order. */
    @SuppressWarnings("unchecked")
    public <T> List<T> shuffled(List<List<Object>> parts) {
      List<Object> all = new ArrayList<>();
      parts.forEach(part -> all.addAll(part.subList(0, part.size() - 1)));
      Collections.shuffle(all, random(seed, -2));
      return (List<T>) all;
    }
  }

  /** Random's sequence is fixed by its specification, so every JVM draws the same sample. */
  private static Random random(long seed, int partition) {
    return new Random(Keys.hash(Keys.hash(seed) + partition));
  }

  /** So many rising positions below {@code size}, each choice of them as likely as any other. */
  private static long[] positions(boolean withReplacement, int count, long size, Random random) {
    long[] positions = new long[count];
    Set<Long> taken = new HashSet<>();
    for (int i = 0; i < count; i++) {
      // Floyd's method: the range grows by one for each draw, and a repeat takes its new end.
      long bound = withReplacement ? size : size - count + i + 1;
      positions[i] = Math.floorMod(Keys.hash(random.nextLong()), bound);
      if (!withReplacement && !taken.add(positions[i])) {
        positions[i] = bound - 1;
        taken.add(bound - 1);
      }
    }
    Arrays.sort(positions);
    return positions;
  }

  private static Flow<?> draw(Site site, long seed, ToIntBiFunction<Object, Random> copies)
      throws Exception {
    Random random = random(seed, site.partition());
    return site.input(0)
        .through(
            next ->
                record -> {
                  for (int left = copies.applyAsInt(record, random); left > 0; left--) {
                    next.accept(record);
                  }
                });
  }

  private static int copies(boolean withReplacement, double fraction, Random random) {
    if (!withReplacement) {
      return random.nextDouble() < fraction ? 1 : 0;
    }
    // The arrivals of a unit-rate process within the fraction are Poisson distributed.
    int arrivals = -1;
    for (double time = 0; time <= fraction; time -= StrictMath.log(1 - random.nextDouble())) {
      arrivals++;
    }
    return arrivals;
  }
}
