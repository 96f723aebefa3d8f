package dev.filbert.storage;

import dev.filbert.id.RunId;

/** A block of one run. An attempt's blocks carry its id, so no other attempt can replace them. */
public record BlockId(RunId run, String name) {}
