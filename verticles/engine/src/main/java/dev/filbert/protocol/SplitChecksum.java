package dev.filbert.protocol;

/** What a source's split held when an attempt read it to its end. */
public record SplitChecksum(int dataset, int partition, long checksum) implements Update {}
