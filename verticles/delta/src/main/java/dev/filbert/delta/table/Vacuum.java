package dev.filbert.delta.table;

import dev.filbert.io.fs.Entry;
import io.delta.kernel.data.Row;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Deletes the files that recent versions do not need. One that no commit names may belong to a job
 * that is still running, so it stays until any such job would have given up.
 */
public final class Vacuum {
  static final Duration LONGEST_WRITE = Duration.ofDays(6);

  /** The extra day allows for clocks that differ. */
  private static final Duration GRACE = LONGEST_WRITE.plusDays(1);

  /** Data, deletion vectors, and what a killed writer had begun on disk. */
  private static final Pattern TABLE_FILE =
      Pattern.compile("[^._].*\\.parquet|deletion_vector_.*\\.bin|\\.[-\\p{XDigit}]{36}\\.tmp");

  private static final StructType REMOVALS =
      new StructType()
          .add(
              "remove",
              new StructType()
                  .add("path", StringType.STRING)
                  .add("deletionVector", DeletionVectorDescriptor.READ_SCHEMA));

  private final Table table;
  private final Set<String> needed = new HashSet<>();
  private final Set<String> removed = new HashSet<>();

  private Vacuum(Table table) {
    this.table = table;
  }

  /** Gives the number of files that it deleted. */
  public static int run(Table table, Duration keep) throws IOException {
    try {
      return new Vacuum(table).sweep(keep);
    } catch (RuntimeException e) {
      throw table.failure("vacuum", e);
    }
  }

  private int sweep(Duration keep) throws IOException {
    long now = System.currentTimeMillis();
    long keptSince = keep.compareTo(Duration.ofMillis(now)) > 0 ? 0 : now - keep.toMillis();
    long sparedSince = Math.min(keptSince, now - GRACE.toMillis());
    Version latest = table.version(null);
    Features.requireKnown(latest, "vacuum");
    for (DataFile file : latest.files()) {
      note(needed, file.location, Optional.ofNullable(file.vector));
    }
    // A version needs the latest one's files and those that later commits have removed.
    for (Entry commit : table.system().list(table.location() + "/" + Table.LOG)) {
      long version = Table.versionOf(commit.name());
      if (version >= 0 && commit.modified > sparedSince) {
        boolean isRecent = commit.modified > keptSince || version > latest.number();
        noteRemovals(latest, commit, isRecent ? needed : removed);
      }
    }
    List<String> unused = new ArrayList<>();
    for (Entry file : table.dataFiles()) {
      boolean isAbandoned =
          file.modified < sparedSince && TABLE_FILE.matcher(file.name()).matches();
      if ((isAbandoned || removed.contains(file.location))
          && !needed.contains(file.location)
          && !needed.contains(file.name())) {
        unused.add(file.location);
      }
    }
    table.system().delete(unused);
    table.system().dropUnfinished(table.location(), file -> file.modified < sparedSince);
    return unused.size();
  }

  private void noteRemovals(Version latest, Entry commit, Set<String> into) throws IOException {
    var file = Utils.singletonCloseableIterator(FileStatus.of(commit.location, commit.size, 0));
    try (var batches =
        latest.engine.getJsonHandler().readJsonFiles(file, REMOVALS, Optional.empty())) {
      while (batches.hasNext()) {
        for (Row action : batches.next().getRows().toInMemoryList()) {
          if (!action.isNullAt(0)) {
            Row removal = action.getStruct(0);
            var vector =
                Optional.ofNullable(DeletionVectorDescriptor.fromRow(removal.getStruct(1)));
            note(
                into,
                table.locate(removal.getString(0)),
                vector.map(it -> DeletionVector.of(table, it)));
          }
        }
      }
    }
  }

  private void note(Set<String> into, String data, Optional<DeletionVector> vector) {
    into.add(key(data));
    vector.flatMap(DeletionVector::location).ifPresent(location -> into.add(key(location)));
  }

  /** A path that seems to lead elsewhere may reach this folder by a link, so its name is kept. */
  private String key(String location) {
    return location.startsWith(table.location() + "/") ? location : Table.nameOf(location);
  }
}
