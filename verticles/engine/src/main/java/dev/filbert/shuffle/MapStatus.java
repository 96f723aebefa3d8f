package dev.filbert.shuffle;

import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;

/**
 * Where one map task's output is.
 *
 * @param server the block server that holds it
 * @param bucketSizes a byte for each reducer: see {@link BucketSize}
 * @param checksum differs if a recomputed output does
 * @param heapBytes about what all its pairs take in a table, from their values alone
 */
public record MapStatus(
    AttemptId writer, Address server, byte[] bucketSizes, long checksum, long heapBytes) {}
