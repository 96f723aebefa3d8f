package dev.filbert.flow;

/** What an attempt has cost so far. Only its own thread writes here. */
public final class Costs {
  public long decodeNanos;
  public long resultEncodeNanos;
  public long resultBytes;
  public long recordsRead;
  public long bytesRead;
  public long shuffleBytesRead;
  public long fetchWaitNanos;
  public long shuffleBytesWritten;
  public long shuffleWriteNanos;
  public long spilledBytes;
  public long peakMemoryBytes;
}
