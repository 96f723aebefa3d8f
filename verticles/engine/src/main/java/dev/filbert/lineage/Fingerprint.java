package dev.filbert.lineage;

import org.jspecify.annotations.Nullable;

/**
 * What a dataset computes, as a hash that is the same in any run and JVM.
 *
 * @param hash 64 hex digits
 * @param doubt why equal hashes may yet mean different data, as a clause for an error; null if they
 *     cannot. With a doubt, nothing may be reused
 */
public record Fingerprint(String hash, @Nullable String doubt) {}
