package dev.filbert.delta.table;

import dev.filbert.formats.parquet.TableColumn;
import dev.filbert.formats.parquet.TableFile;
import dev.filbert.io.InputFile;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.util.VectorUtils;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One of a version's Parquet files. */
public final class DataFile {
  final String location;
  final AddFile add;
  final @Nullable DeletionVector vector;
  private final Version version;

  DataFile(Version version, AddFile add) {
    this.version = version;
    this.add = add;
    location = version.table.locate(add.getPath());
    vector = add.getDeletionVector().map(it -> DeletionVector.of(version.table, it)).orElse(null);
  }

  public InputFile input() {
    return InputFile.logged(version.table.system(), location, add.getSize());
  }

  /** What the Parquet reader needs beside the file itself. */
  public TableFile logged() {
    return new TableFile(version.schema(), partition(), vector);
  }

  /** The text of each partition column, by its stored name. To Delta, an empty one is null. */
  Map<String, @Nullable String> partition() {
    Map<String, String> logged = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    logged.putAll(VectorUtils.toJavaMap(add.getPartitionValues()));
    Map<String, @Nullable String> values = new HashMap<>();
    for (TableColumn column : version.partitions) {
      String text = logged.get(column.stored());
      values.put(column.stored(), text == null || text.isEmpty() ? null : text);
    }
    return values;
  }

  /** Differs between two versions exactly if the file's rows do. */
  String identity() {
    return location + add.getDeletionVector().map(DeletionVectorDescriptor::getUniqueId);
  }
}
