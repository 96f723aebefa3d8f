package dev.filbert.plan;

import dev.filbert.storage.Blob;

/** The operator of a broadcast's node, which has no partitions. */
public record BroadcastValue(Blob content) {}
