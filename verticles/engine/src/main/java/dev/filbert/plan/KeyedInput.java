package dev.filbert.plan;

import dev.filbert.column.Use;
import dev.filbert.table.PairInput;

/**
 * Where a keyed operator gets its pairs.
 *
 * @param index which of the dataset's shuffles, or narrow inputs
 * @param use what it must keep of their values
 */
public record KeyedInput(Way way, int index, Use use) {
  public enum Way {
    SHUFFLE,
    /** From a narrow input that is partitioned already. */
    NARROW,
    /** From the shuffle of a narrow input that only gathers it. */
    INPUTS_SHUFFLE
  }

  PairInput open(Site site, boolean watched) throws Exception {
    if (way == Way.NARROW) {
      return PairInput.computed(site.input(index), use);
    }
    return (way == Way.SHUFFLE ? site.shuffle(index) : site.shuffleOfInput(index)).pairs(watched);
  }
}
