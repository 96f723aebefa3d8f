package dev.filbert.delta.table;

import dev.filbert.WriteId;
import dev.filbert.delta.kernel.KernelEngine;
import dev.filbert.delta.table.Claim.Outcome;
import io.delta.kernel.Operation;
import io.delta.kernel.TableManager;
import io.delta.kernel.Transaction;
import io.delta.kernel.data.Row;
import io.delta.kernel.exceptions.TableAlreadyExistsException;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.hook.PostCommitHook.PostCommitHookType;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.actions.SetTransaction;
import io.delta.kernel.internal.actions.SingleAction;
import io.delta.kernel.internal.data.GenericRow;
import io.delta.kernel.internal.fs.Path;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.transaction.DataLayoutSpec;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Makes a write the table's next version. Each try starts again from the latest one, since Kernel's
 * own retry would keep rows that were appended to a replaced partition meanwhile.
 */
final class Commit {
  private static final String WRITER = "Filbert";
  private static final int MAX_TRIES = 200;

  private final Plan plan;
  private final Table table;
  private final Claim claim;
  private final @Nullable WriteId id;
  private boolean isCheckpointDue;

  Commit(Plan plan, @Nullable WriteId id) {
    this.plan = plan;
    this.id = id;
    table = plan.table();
    claim = new Claim(table);
  }

  static boolean isIn(@Nullable Version version, WriteId id) {
    return version != null
        && version.snapshot.getLatestTransactionVersion(version.engine, appIdOf(id)).isPresent();
  }

  /** Each write is an application of its own, since a run's writes may commit in any order. */
  private static String appIdOf(WriteId id) {
    return "filbert-" + id.name();
  }

  /**
   * Lets Kernel refuse a new table's columns, and the store refuse commits, before the job runs.
   */
  void rehearse() throws IOException {
    try {
      if (plan.tableId() == null) {
        var unused = creation(new KernelEngine(table.system()));
      }
    } catch (TableAlreadyExistsException ignored) {
      // The commit will see whether the other writer's table suits.
    } catch (RuntimeException e) {
      throw table.failure("create", e);
    }
    String trial = table.location() + "/" + Table.LOG + "/.trial-" + UUID.randomUUID();
    table.system().createIfAbsent(trial, new byte[] {1});
    table.system().delete(List.of(trial));
  }

  void land(List<Write.Added> files, long started) throws IOException {
    for (int tries = 1; !tryOnce(files, started); tries++) {
      if (tries == MAX_TRIES) {
        throw table.refusal("write to", "other writers came first " + MAX_TRIES + " times");
      }
      LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(tries * 10_000_000L));
    }
  }

  boolean mayHaveLanded() {
    return claim.outcome == Outcome.WON || claim.outcome == Outcome.UNKNOWN;
  }

  private boolean tryOnce(List<Write.Added> files, long started) throws IOException {
    claim.outcome = Outcome.NOT_TRIED;
    Version latest = table.find(null, claim);
    if (id != null && isIn(latest, id)) {
      throw table.refusal("write to", "another try of the run has committed this write");
    }
    plan.requireHolds(latest);
    try {
      List<Row> actions = latest == null ? new ArrayList<>() : removals(latest, files);
      files.forEach(file -> actions.add(addition(file)));
      if (latest != null && actions.isEmpty()) {
        return true;
      } else if (System.currentTimeMillis() - started > Vacuum.LONGEST_WRITE.toMillis()) {
        throw table.refusal("write to", "the job ran so long that a vacuum may take its files");
      }
      if (id != null) {
        Optional<Long> now = Optional.of(System.currentTimeMillis());
        var signature = new SetTransaction(appIdOf(id), (long) id.tryNumber(), now);
        actions.add(SingleAction.createTxnSingleAction(signature.toRow()));
      }
      KernelEngine engine = latest == null ? new KernelEngine(table.system()) : latest.engine;
      Transaction transaction =
          latest == null
              ? creation(engine)
              : latest.snapshot.buildUpdateTableTransaction(WRITER, Operation.WRITE).build(engine);
      var rows = CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(actions.iterator()));
      isCheckpointDue =
          transaction.commit(engine, rows).getPostCommitHooks().stream()
              .anyMatch(hook -> hook.getType() == PostCommitHookType.CHECKPOINT);
      return true;
    } catch (TableAlreadyExistsException e) {
      return false;
    } catch (RuntimeException e) {
      return switch (claim.outcome) {
        case WON -> true;
        case LOST -> false;
        case NOT_TRIED -> throw table.failure("write to", e);
        case UNKNOWN ->
            throw new IOException(
                table.failure("finish a commit to", e).getMessage()
                    + ". It may have landed all the same, so its files were kept. Look at the"
                    + " table before you run an append again.",
                e);
      };
    }
  }

  private Transaction creation(KernelEngine engine) {
    StructType schema = Schemas.of(plan.writer().columns().type());
    List<Column> columns = Plan.names(plan.partitions()).stream().map(Column::new).toList();
    return TableManager.buildCreateTableTransaction(table.location(), schema, WRITER)
        .withDataLayoutSpec(
            columns.isEmpty() ? DataLayoutSpec.noDataLayout() : DataLayoutSpec.partitioned(columns))
        .withCommitter(claim)
        .build(engine);
  }

  private List<Row> removals(Version latest, List<Write.Added> files) throws IOException {
    List<Row> removals = new ArrayList<>();
    if (!plan.mode().removes()) {
      return removals;
    }
    List<DataFile> replaced = replaced(latest, files);
    Long read = plan.readVersion();
    if (read != null
        && read != latest.number()
        && !identities(replaced).equals(identities(replaced(table.version(read), files)))) {
      throw table.refusal(
          "replace rows of",
          ("the job read its version %s, and by version %s other writes have changed those rows."
                  + " Run the job again, from a new source, so that they are not lost.")
              .formatted(read, latest.number()));
    }
    for (DataFile file : replaced) {
      Row removal = file.add.toRemoveFileRow(true, Optional.empty());
      removals.add(SingleAction.createRemoveFileSingleAction(removal));
    }
    return removals;
  }

  private List<DataFile> replaced(Version version, List<Write.Added> files) throws IOException {
    if (plan.mode() == Mode.OVERWRITE) {
      return version.files();
    }
    Set<List<@Nullable Object>> written = new HashSet<>();
    files.forEach(file -> written.add(Partitions.key(plan.partitions(), file.partition())));
    return version.files().stream()
        .filter(file -> written.contains(Partitions.key(plan.partitions(), file.partition())))
        .toList();
  }

  private static List<String> identities(List<DataFile> files) {
    return files.stream().map(DataFile::identity).toList();
  }

  private static Row addition(Write.Added file) {
    StructType fields = AddFile.FULL_SCHEMA;
    Map<Integer, Object> values =
        Map.of(
            fields.indexOf("path"), new Path(file.path()).toUri().toString(),
            fields.indexOf("partitionValues"), VectorUtils.stringStringMapValue(file.partition()),
            fields.indexOf("size"), file.size(),
            fields.indexOf("modificationTime"), System.currentTimeMillis(),
            fields.indexOf("dataChange"), true,
            fields.indexOf("stats"), file.stats());
    return SingleAction.createAddFileSingleAction(new GenericRow(fields, values));
  }

  /** Kernel's hook would not also remove the part of the log that has expired. */
  void checkpointIfDue() throws IOException {
    if (isCheckpointDue) {
      Version latest = table.version(null);
      Features.requireKnown(latest, "checkpoint");
      long kept = TableConfig.TOMBSTONE_RETENTION.fromMetadata(latest.snapshot.getMetadata());
      latest.snapshot.writeCheckpoint(
          latest.engine.keepingRemovalsSince(System.currentTimeMillis() - kept));
    }
  }
}
