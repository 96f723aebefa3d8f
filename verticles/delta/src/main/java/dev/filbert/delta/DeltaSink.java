package dev.filbert.delta;

import dev.filbert.Sink;
import dev.filbert.WriteId;
import dev.filbert.delta.table.Mode;
import dev.filbert.delta.table.Table;
import dev.filbert.delta.table.Write;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.io.FileSystems;
import dev.filbert.spi.TableSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One commit to a Delta table, which it creates if there is none. A sink is immutable: each option
 * gives a new one.
 */
public final class DeltaSink<T> implements Sink.Resumable<T>, TableSink {
  private static final long serialVersionUID = 1;

  private final String path;
  private final RowColumns columns;
  private final Mode mode;

  DeltaSink(String path, RowColumns columns, Mode mode) {
    this.path = path;
    this.columns = columns;
    this.mode = mode;
  }

  /** The partition columns of a new table. One that exists keeps its own, which these must be. */
  public DeltaSink<T> partitionBy(String... components) {
    return new DeltaSink<>(path, columns.partitionBy(List.of(components)), mode);
  }

  /** Keeps the table's rows. */
  public DeltaSink<T> append() {
    return as(Mode.APPEND);
  }

  /** Replaces the partitions that the job has rows for, and keeps the others. */
  public DeltaSink<T> replacePartitions() {
    return as(Mode.REPLACE_PARTITIONS);
  }

  /** Replaces all rows. The table keeps its columns and its older versions. */
  public DeltaSink<T> overwrite() {
    return as(Mode.OVERWRITE);
  }

  private DeltaSink<T> as(Mode chosen) {
    if (mode != Mode.CREATE && mode != chosen) {
      throw new IllegalStateException(
          "Choose only one of append(), replacePartitions() and overwrite()");
    }
    return new DeltaSink<>(path, columns, chosen);
  }

  @Override
  public Output<T, ?> open(List<Path> inputs) throws IOException {
    return open(inputs, null);
  }

  @Override
  public Output<T, ?> open(List<Path> inputs, @Nullable WriteId id) throws IOException {
    return Write.open(Table.at(path), mode, columns, inputs, id);
  }

  @Override
  public String destination() {
    return FileSystems.nameOf(path);
  }

  /** The log has no way to stop an earlier try, but only one of the two can commit. */
  @Override
  public boolean takeOver(WriteId id) throws IOException {
    return Write.isIn(Table.at(path), id);
  }

  @Override
  public boolean isMissing() throws IOException {
    return FileSystems.of(path).holdsNothing(path);
  }
}
