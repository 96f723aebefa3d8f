package dev.filbert.delta.table;

import dev.filbert.delta.kernel.KernelEngine;
import dev.filbert.formats.parquet.TableColumn;
import dev.filbert.io.InputFile;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.util.Utils;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A table as one commit left it. One thread uses it. */
public final class Version {
  final Table table;
  final KernelEngine engine;
  final Snapshot snapshot;
  final List<TableColumn> partitions;
  private final TableColumn schema;

  Version(Table table, KernelEngine engine, Snapshot snapshot) {
    this.table = table;
    this.engine = engine;
    this.snapshot = snapshot;
    schema = Schemas.declared(snapshot.getSchema(), Features.mapsColumns(snapshot));
    partitions =
        snapshot.getPartitionColumnNames().stream()
            .flatMap(
                name -> schema.children().stream().filter(c -> c.name().equalsIgnoreCase(name)))
            .toList();
  }

  public long number() {
    return snapshot.getVersion();
  }

  public TableColumn schema() {
    return schema;
  }

  public List<String> partitionColumns() {
    return partitions.stream().map(TableColumn::name).toList();
  }

  /** Fails, naming the feature, if its rows cannot be read rightly. */
  public void requireReadable() throws IOException {
    Features.requireReadable(this);
  }

  /** The commit's own file, by which a sink knows the version that its job has read. */
  public InputFile commit() {
    return InputFile.logged(table.system(), table.commitFile(number()), 0);
  }

  /** The files that hold its rows, in the order of their paths. */
  public List<DataFile> files() throws IOException {
    List<DataFile> files = new ArrayList<>();
    try (var rows = Utils.intoRows(snapshot.getScanBuilder().build().getScanFiles(engine))) {
      while (rows.hasNext()) {
        var add = new AddFile(rows.next().getStruct(InternalScanFileUtils.ADD_FILE_ORDINAL));
        files.add(new DataFile(this, add));
      }
    } catch (RuntimeException e) {
      throw table.failure("read", e);
    }
    files.sort(Comparator.comparing(file -> file.location));
    return files;
  }
}
