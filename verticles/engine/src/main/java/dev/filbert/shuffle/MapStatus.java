package dev.filbert.shuffle;

import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;

/**
 * Where one map task's output is.
 *
 * @param server the block server that holds it
 * @param bucketSizes those of the buckets that are not empty: see {@link BucketSizes}
 * @param pieces how many entries its block's index has, which is at least one for each of those
 * @param checksum differs if a recomputed output does
 * @param heapBytes about what all its pairs take in a table, from their values alone
 */
public record MapStatus(
    AttemptId writer,
    Address server,
    byte[] bucketSizes,
    int pieces,
    long checksum,
    long heapBytes) {}
