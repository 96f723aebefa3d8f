package dev.filbert.spi;

/** Marks a sink of Filbert's own that stores the same rows whichever partitions they come in. */
public interface TableSink {}
