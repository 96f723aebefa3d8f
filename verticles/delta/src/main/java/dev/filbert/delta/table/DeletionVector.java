package dev.filbert.delta.table;

import dev.filbert.delta.kernel.KernelEngine;
import dev.filbert.formats.parquet.TableFile;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import java.io.IOException;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Where a file's deleted rows are listed, in a form that can go to the task that reads it. */
record DeletionVector(
    Table table, String storage, String pathOrBits, @Nullable Integer offset, int size, long rows)
    implements TableFile.Deletions {

  static DeletionVector of(Table table, DeletionVectorDescriptor logged) {
    return new DeletionVector(
        table,
        logged.getStorageType(),
        logged.getPathOrInlineDv(),
        logged.getOffset().orElse(null),
        logged.getSizeInBytes(),
        logged.getCardinality());
  }

  /** Its file, unless it lies in the log itself. */
  Optional<String> location() {
    return Optional.of(descriptor())
        .filter(DeletionVectorDescriptor::isOnDisk)
        .map(vector -> table.onThisSystem(vector.getAbsolutePath(table.location())));
  }

  @Override
  public LongPredicate load() throws IOException {
    String place = "the log";
    try {
      place = location().orElse(place);
      var engine = new KernelEngine(table.system());
      var bitmap =
          DeletionVectorUtils.loadNewDvAndBitmap(engine, table.location(), descriptor())._2;
      return bitmap::contains;
    } catch (RuntimeException e) {
      throw table.failure("read a deletion vector in " + place + " of", e);
    }
  }

  private DeletionVectorDescriptor descriptor() {
    return new DeletionVectorDescriptor(
        storage, pathOrBits, Optional.ofNullable(offset), size, rows);
  }
}
