package dev.filbert.delta;

import dev.filbert.Accumulator;
import dev.filbert.Source;
import dev.filbert.delta.table.DataFile;
import dev.filbert.delta.table.Table;
import dev.filbert.delta.table.Version;
import dev.filbert.formats.BadRow;
import dev.filbert.formats.parquet.ParquetSplit;
import dev.filbert.formats.parquet.TableFile;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.ReadOptions;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.io.FileSlice;
import dev.filbert.io.FileSource;
import dev.filbert.io.InputFile;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One version of a Delta table. A source is immutable: each option gives a new one. */
public final class DeltaSource<T> implements Source<T> {
  private static final long serialVersionUID = 1;

  private final String path;
  private final Class<T> record;
  private final @Nullable Long version;
  private final ReadOptions options;

  DeltaSource(String path, Class<T> record, @Nullable Long version, ReadOptions options) {
    this.path = path;
    this.record = record;
    this.version = version;
    this.options = options;
  }

  /** The table as that commit left it. The first is 0. */
  public DeltaSource<T> version(long version) {
    if (version < 0) {
      throw new IllegalArgumentException("A table's versions start at 0, not " + version);
    }
    return new DeltaSource<>(path, record, version, options);
  }

  /** The time zone of times that have none, when they are read into an instant. */
  public DeltaSource<T> zone(ZoneId zone) {
    return new DeltaSource<>(path, record, version, options.with(copy -> copy.zone = zone));
  }

  /** Leaves bad rows out and adds them to an accumulator, instead of failing the job. */
  public DeltaSource<T> collectBadRows(Accumulator<BadRow, ?> badRows) {
    return new DeltaSource<>(path, record, version, options.with(copy -> copy.badRows = badRows));
  }

  @Override
  public List<? extends Split<T>> split(int partitions) throws IOException {
    Table table = Table.at(path);
    Version read = table.version(version);
    read.requireReadable();
    try {
      read.schema().requireReadableAs(RecordShape.of(record));
    } catch (BadValue e) {
      throw table.refusal("read", e.describe());
    }
    var cutter = new Cutter();
    List<InputFile> inputs = new ArrayList<>();
    for (DataFile file : read.files()) {
      InputFile input = file.input();
      inputs.add(input);
      cutter.logged.put(input, file.logged());
    }
    // A job that names an old version means to go back to it, whatever has happened since.
    return cutter.split(inputs, version == null ? List.of(read.commit()) : List.of(), partitions);
  }

  private final class Cutter extends FileSource<T> {
    private static final long serialVersionUID = 1;

    final IdentityHashMap<InputFile, TableFile> logged = new IdentityHashMap<>();

    Cutter() {
      super(path);
    }

    @Override
    protected boolean isSplittable(InputFile file) {
      return true;
    }

    @Override
    protected List<? extends Split<T>> splits(List<FileSlice> slices) {
      return slices.stream()
          .map(slice -> new ParquetSplit<>(slice, record, options, logged.get(slice.file())))
          .toList();
    }
  }
}
