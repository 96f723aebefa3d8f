package dev.filbert.delta.table;

import dev.filbert.formats.parquet.TableColumn;
import dev.filbert.formats.parquet.TableFit;
import dev.filbert.formats.parquet.TableWriter;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.Kind;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.formats.row.RowColumns;
import io.delta.kernel.internal.TableConfig;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a write has settled before its first task, and what must still hold at its commit.
 *
 * @param tableId null if there was no table
 * @param indexed the columns that get statistics
 * @param readVersion the version of this table that the job reads, if it does
 */
record Plan(
    Table table,
    Mode mode,
    @Nullable String tableId,
    TableWriter writer,
    List<TableColumn> partitions,
    List<TableColumn> indexed,
    @Nullable Long readVersion)
    implements Serializable {

  private static final int DEFAULT_INDEXED = 32;

  /** The columns of {@code asked} are those that the user has named for partitions. */
  static Plan of(Table table, Mode mode, RowColumns asked, List<Path> inputs) throws IOException {
    Version latest = table.find(null);
    if (latest != null) {
      requireOpen(latest, mode);
    }
    TableColumn schema =
        latest == null ? Schemas.declared(Schemas.of(asked.type()), false) : latest.schema();
    RecordShape shape = RecordShape.of(asked.type());
    List<TableColumn> filled;
    try {
      filled = TableFit.columnsOf(shape, schema);
    } catch (BadValue e) {
      throw table.refusal("write " + shape.name() + " to", e.describe());
    }
    List<String> components = shape.components.stream().map(RecordShape.Component::column).toList();
    List<TableColumn> named =
        asked.inFolders().stream().map(name -> filled.get(components.indexOf(name))).toList();
    List<TableColumn> partitions = latest == null ? named : latest.partitions;
    if (!named.isEmpty() && !Set.copyOf(named).equals(Set.copyOf(partitions))) {
      throw table.refusal(
          "write to", "its partition columns are " + names(partitions) + ", not " + names(named));
    } else if (mode == Mode.REPLACE_PARTITIONS && partitions.isEmpty()) {
      throw table.refusal(
          "replace partitions of", "it has none. Use overwrite(), or create it with partitionBy.");
    }
    List<String> inFolders = new ArrayList<>();
    for (TableColumn column : partitions) {
      if (!filled.contains(column) || column.kind() == Kind.BYTES) {
        throw table.refusal(
            "write " + shape.name() + " to",
            "the partition column '" + column.name() + "' needs a component, and not of bytes");
      }
      inFolders.add(components.get(filled.indexOf(column)));
    }
    if (inFolders.size() == components.size()) {
      throw table.refusal("write " + shape.name() + " to", "it has only partition columns");
    }
    var writer = new TableWriter(new RowColumns(asked.type(), inFolders, true, null), schema);
    int count =
        latest == null
            ? DEFAULT_INDEXED
            : TableConfig.DATA_SKIPPING_NUM_INDEXED_COLS.fromMetadata(
                latest.snapshot.getMetadata());
    List<TableColumn> indexed =
        schema.children().stream()
            .filter(column -> !partitions.contains(column))
            .limit(count < 0 ? Long.MAX_VALUE : count)
            .toList();
    String id = latest == null ? null : latest.snapshot.getMetadata().getId();
    return new Plan(table, mode, id, writer, partitions, indexed, versionAmong(inputs, table));
  }

  private static void requireOpen(Version latest, Mode mode) throws IOException {
    if (mode == Mode.CREATE) {
      throw latest.table.refusal(
          "create",
          "it exists already. Choose append(), replacePartitions() or overwrite() on the sink.");
    }
    Features.requireWritable(latest, mode.removes());
  }

  private static @Nullable Long versionAmong(List<Path> inputs, Table table) {
    Path log = table.system().asPath(table.location() + "/" + Table.LOG);
    return inputs.stream()
        .filter(input -> log.equals(input.getParent()))
        .map(input -> Table.versionOf(input.getFileName().toString()))
        .filter(version -> version >= 0)
        .min(Long::compare)
        .orElse(null);
  }

  static List<String> names(List<TableColumn> columns) {
    return columns.stream().map(TableColumn::name).toList();
  }

  /** Fails unless the files that were written still suit the table, or the lack of one. */
  void requireHolds(@Nullable Version latest) throws IOException {
    if (tableId != null
        && (latest == null || !tableId.equals(latest.snapshot.getMetadata().getId()))) {
      throw table.refusal("write to", "it was deleted while the job ran");
    } else if (latest != null) {
      requireOpen(latest, mode);
      if (!latest.schema().equals(writer.schema()) || !latest.partitions.equals(partitions)) {
        throw table.refusal(
            "write to", "another writer set its columns while the job ran. Run the job again.");
      }
    }
  }
}
