package dev.filbert.measure;

import dev.filbert.key.Keys;
import dev.filbert.spi.Vouched;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Estimates ranks from levels of numbers, where each stands for two of the level below. A full
 * level is sorted, and every other number moves up. Which half does is a hash of the level, and not
 * chance, so the same merges give the same answer.
 */
final class Quantiles implements Vouched {
  private static final int LEVEL_SIZE = 1024;

  private record Weighted(double number, long weight) {}

  private double[][] levels = {};
  private int[] sizes = {};
  private long halvings;

  // In the order of Double.compare, where NaN is the greatest.
  private double min = Double.NaN;
  private double max = Double.NEGATIVE_INFINITY;

  private Quantiles() {}

  /** A state is a sketch, one number, or null. */
  static Quantiles of(@Nullable Object state) {
    return state instanceof Quantiles sketch ? sketch : new Quantiles().plus(state);
  }

  Quantiles plus(@Nullable Object state) {
    if (state instanceof Quantiles other) {
      widen(other.min, other.max);
      for (int level = 0; level < other.sizes.length; level++) {
        for (int i = 0; i < other.sizes[level]; i++) {
          add(level, other.levels[level][i]);
        }
      }
    } else if (state != null) {
      double number = ((Number) state).doubleValue();
      widen(number, number);
      add(0, number);
    }
    return this;
  }

  List<Double> at(List<Double> ranks) {
    List<Weighted> all = new ArrayList<>();
    for (int level = 0; level < sizes.length; level++) {
      for (int i = 0; i < sizes[level]; i++) {
        all.add(new Weighted(levels[level][i], 1L << level));
      }
    }
    all.sort(Comparator.comparingDouble(Weighted::number));
    long count = all.stream().mapToLong(Weighted::weight).sum();
    return ranks.stream().map(rank -> count == 0 ? Double.NaN : at(rank, all, count)).toList();
  }

  private double at(double rank, List<Weighted> all, long count) {
    if (rank == 0 || rank == 1) {
      return rank == 0 ? min : max;
    }
    int next = 0;
    // Dividing finds that 7 of 100 reach 0.07, which multiplying misses by a rounding.
    for (long passed = 0; (double) passed / count < rank; next++) {
      passed += all.get(next).weight;
    }
    return all.get(next - 1).number;
  }

  private void widen(double least, double greatest) {
    min = Double.compare(least, min) < 0 ? least : min;
    max = Math.max(max, greatest);
  }

  private void add(int level, double number) {
    while (level >= sizes.length) {
      levels = Arrays.copyOf(levels, sizes.length + 1);
      levels[sizes.length] = new double[4];
      sizes = Arrays.copyOf(sizes, sizes.length + 1);
    }
    if (sizes[level] == levels[level].length) {
      levels[level] = Arrays.copyOf(levels[level], 2 * sizes[level]);
    }
    double[] numbers = levels[level];
    numbers[sizes[level]++] = number;
    if (sizes[level] == LEVEL_SIZE) {
      sizes[level] = 0;
      Arrays.sort(numbers);
      long coin = Keys.hash(++halvings + Double.doubleToLongBits(numbers[LEVEL_SIZE / 2]));
      for (int i = (int) (coin & 1); i < LEVEL_SIZE; i += 2) {
        add(level + 1, numbers[i]);
      }
    }
  }
}
