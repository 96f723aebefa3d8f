package dev.filbert.plan;

import dev.filbert.column.Use;
import dev.filbert.table.PairInput;

/**
 * Where a keyed operator gets its pairs.
 *
 * @param shuffled whether from a shuffle, or from a narrow input that is partitioned already
 * @param index which of the dataset's shuffles, or narrow inputs
 */
public record KeyedInput(boolean shuffled, int index) {
  PairInput open(Site site) throws Exception {
    return shuffled
        ? site.shuffle(index).pairs()
        : PairInput.computed(site.input(index), Use.WHOLE);
  }
}
