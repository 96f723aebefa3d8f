package dev.filbert.protocol;

import dev.filbert.id.Address;
import dev.filbert.id.ExecutorId;

/** Who an executor is. {@code blockServer} serves its map outputs, caches and stored results. */
public record ExecutorInfo(ExecutorId id, String host, int cores, Address blockServer) {}
