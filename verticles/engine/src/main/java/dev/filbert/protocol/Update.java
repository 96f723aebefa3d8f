package dev.filbert.protocol;

/** What the submitter must know of an attempt before it counts, besides its result. */
public sealed interface Update permits AccumulatorUpdate, CacheDigest, SplitChecksum {}
