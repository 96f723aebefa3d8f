package dev.filbert.lineage;

import dev.filbert.serial.Canonical;
import org.jspecify.annotations.Nullable;

/**
 * What a dataset computes, as a hash that is the same in any run and JVM.
 *
 * @param recipe a hash of its steps, values and input
 * @param code a hash of the run's code, and of the settings that shape answers
 * @param doubt why equal hashes may yet mean different data, as a clause for an error; null if they
 *     cannot. With a doubt, nothing may be reused
 */
public record Fingerprint(String recipe, String code, @Nullable String doubt) {
  /** 64 hex digits. */
  public String hash() {
    return Canonical.hash(recipe, code);
  }
}
