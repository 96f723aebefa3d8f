package dev.filbert.flow;

import dev.filbert.Pair;
import dev.filbert.column.Scan;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an attempt has cost so far. Only its own thread writes here. */
public final class Costs {
  private static final int MAX_JOINS = 16;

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
  public long filesSkipped;
  public long rowGroupsSkipped;
  public long rowsSieved;

  /** How many tables and sorters divide the attempt's memory. */
  public int tables = 1;

  // See Workspace.noteShortage.
  public long allowedBytes;
  public long neededBytes;
  public long keyBytes;

  /** Its text and its records, once the attempt has read all. */
  public @Nullable Pair<String, Long> hotKey;

  /** Each join's line and method. */
  public List<String> joins = List.of();

  public void skipped(Scan.Piece piece) {
    filesSkipped += piece == Scan.Piece.FILE ? 1 : 0;
    rowGroupsSkipped += piece == Scan.Piece.ROW_GROUP ? 1 : 0;
  }

  public void joined(String how) {
    joins = Stream.concat(joins.stream(), Stream.of(how)).distinct().limit(MAX_JOINS).toList();
  }
}
