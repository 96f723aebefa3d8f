package dev.filbert.formats.parquet;

import dev.filbert.column.Extent;
import dev.filbert.column.Guard;
import dev.filbert.formats.row.FolderValues;
import dev.filbert.formats.row.ReadOptions;
import dev.filbert.formats.row.RecordShape;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What a table's log says of one of its Parquet files.
 *
 * @param partition the partition's values as text, by the names that columns are stored under
 */
public record TableFile(
    TableColumn schema, Map<String, @Nullable String> partition, @Nullable Deletions deletions)
    implements Serializable {

  /** The rows that the file still holds, but the table does not. */
  public interface Deletions extends Serializable {
    /** Whether a row is deleted, by its index in the file. */
    LongPredicate load() throws IOException;

    /** How many there are. */
    long rows();
  }

  FolderValues values(RecordShape shape, ReadOptions options) {
    Map<String, @Nullable String> byComponent = new HashMap<>();
    int[] indexes = shape.find(schema.names());
    for (int i = 0; i < indexes.length; i++) {
      String stored = indexes[i] < 0 ? null : schema.children().get(indexes[i]).stored();
      if (stored != null && partition.containsKey(stored)) {
        byComponent.put(shape.components.get(i).column(), partition.get(stored));
      }
    }
    return new FolderValues(byComponent, shape, options);
  }

  /** Whether the partition's values let any row past the guard. */
  boolean mayHold(Guard guard, RecordShape shape, ReadOptions options) {
    FolderValues values = values(shape, options);
    Map<String, Extent> extents = new HashMap<>();
    for (int i = 0; i < shape.components.size(); i++) {
      if (values.has(i)) {
        extents.put(shape.components.get(i).accessor().getName(), values.extent(i));
      }
    }
    return guard.mayHold(name -> extents.getOrDefault(name, Extent.UNKNOWN));
  }
}
