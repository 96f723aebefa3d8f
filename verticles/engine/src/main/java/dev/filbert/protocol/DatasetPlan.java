package dev.filbert.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A dataset or broadcast, as the scheduler sees it. Its inputs, and the roots of its shuffles, have
 * lower ids.
 *
 * @param shuffles the map stages whose output it reads
 * @param operator what computes it; opaque to the scheduler
 * @param shared the version that it stands for, if it is shared. It then has no inputs or operator
 */
public record DatasetPlan(
    int id,
    int partitions,
    List<NarrowInput> inputs,
    List<Integer> shuffles,
    byte[] operator,
    @Nullable SharedVersion shared) {
  public DatasetPlan(
      int id, int partitions, List<NarrowInput> inputs, List<Integer> shuffles, byte[] operator) {
    this(id, partitions, inputs, shuffles, operator, null);
  }
}
