package dev.filbert.plan;

import dev.filbert.Source;
import dev.filbert.column.Guard;
import dev.filbert.column.TableSplit;
import dev.filbert.column.Use;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import dev.filbert.io.fs.TemporaryFolder;
import dev.filbert.serial.Frozen;
import dev.filbert.storage.Blob;
import dev.filbert.storage.PieceFile;
import dev.filbert.storage.Values;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/** The operators that have no input. */
public final class Sources {
  private Sources() {}

  /** Even slices of a range, whose length may exceed {@link Long#MAX_VALUE}. */
  public record Range(long from, long until, int partitions) implements Operator {
    @Override
    public Flow<?> open(Site site) {
      return site.workspace()
          .input(new Counter(start(site.partition()), start(site.partition() + 1)));
    }

    private long start(int partition) {
      long length = until > from ? until - from : 0;
      long remainder = Long.remainderUnsigned(length, partitions);
      return from
          + Long.divideUnsigned(length, partitions) * partition
          + remainder * partition / partitions;
    }
  }

  /** The slices of a list. */
  public record Slices(List<Blob> slices) implements Operator {
    @Override
    public Flow<?> open(Site site) {
      return site.workspace()
          .input(new Values<>(site.read(slices.get(site.partition())), site.workspace().codec()))
          .settled();
    }
  }

  /** The splits of a {@link Source} and, if they are tables, what is wanted of them. */
  public record Splits(List<Frozen<Source.Split<?>>> splits, Use use, Guard guard)
      implements Operator {
    @Override
    public Flow<?> open(Site site) throws Exception {
      Source.Split<?> split = site.thaw(splits.get(site.partition()));
      if (split instanceof TableSplit<?> table) {
        return TableScan.open(table, use, guard, site);
      }
      Source.Records<?> records = split.open();
      Workspace workspace = site.workspace();
      Runnable close =
          site.closeWithPartition(
              () -> {
                workspace.costs().bytesRead += records.bytesRead();
                records.close();
              });
      return workspace
          .input(records)
          .onEnd(
              () -> {
                records.checksum().ifPresent(site::reportChecksum);
                close.run();
              });
    }
  }

  /** What {@link Terminals.WriteCheckpoint} wrote of one partition. */
  public record SavedFile(String name, long size, long checksum) {}

  public record Checkpoint(TemporaryFolder folder, List<SavedFile> files) implements Operator {
    @Override
    public Flow<?> open(Site site) {
      SavedFile file = files.get(site.partition());
      Workspace workspace = site.workspace();
      workspace.costs().bytesRead += file.size;
      var frames = new PieceFile.Reader(folder, file.name, file.size);
      site.closeWithPartition(frames);
      return workspace.input(new Values<>(frames, workspace.codec())).settled();
    }
  }

  private static final class Counter implements Iterator<Long> {
    private final long end;
    private long next;

    Counter(long start, long end) {
      next = start;
      this.end = end;
    }

    @Override
    public boolean hasNext() {
      return next != end;
    }

    @Override
    public Long next() {
      if (next == end) {
        throw new NoSuchElementException();
      }
      return next++;
    }
  }
}
