package dev.filbert.delta.table;

import dev.filbert.Sink;
import dev.filbert.TaskContext;
import dev.filbert.WriteId;
import dev.filbert.formats.parquet.TableWriter;
import dev.filbert.formats.row.RowColumns;
import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.NewFile;
import dev.filbert.spi.Grouper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One job's output. Attempts write straight into the table's folders, under names that are never
 * used again, and only the commit makes a file part of the table.
 */
public final class Write<T> implements Sink.Output<T, Write.Receipt> {
  private static final long serialVersionUID = 1;

  private static final Pattern OWN_NAME = Pattern.compile("part-\\d{13}-\\p{XDigit}{8}-.*");

  /** A file that an attempt wrote, with its path below the table. */
  record Added(String path, Map<String, @Nullable String> partition, long size, String stats) {}

  /** An attempt's files, and whether other attempts at its task may have left some. */
  public record Receipt(List<Added> files, boolean wasRetry) {}

  private final Plan plan;
  private final @Nullable WriteId id;
  private final long started = System.currentTimeMillis();

  /** Starts with the time, so that reading in the order of paths gives older rows first. */
  private final String prefix =
      "part-" + started + "-" + UUID.randomUUID().toString().substring(0, 9);

  private boolean mayBeCommitted;

  private Write(Plan plan, @Nullable WriteId id) {
    this.plan = plan;
    this.id = id;
  }

  public static boolean isIn(Table table, WriteId id) throws IOException {
    return Commit.isIn(table.find(null), id);
  }

  /** Refuses now all that can be known to stop the commit. */
  public static <T> Write<T> open(
      Table table, Mode mode, RowColumns columns, List<Path> inputs, @Nullable WriteId id)
      throws IOException {
    Plan plan = Plan.of(table, mode, columns, inputs);
    if (plan.tableId() == null) {
      for (Entry file : table.dataFiles()) {
        if (!file.name().startsWith(".") && !OWN_NAME.matcher(file.name()).matches()) {
          throw table.refusal(
              "create", "its folder is no table, but holds other files, such as " + file.location);
        }
      }
    }
    new Commit(plan, id).rehearse();
    return new Write<>(plan, id);
  }

  @Override
  public Receipt write(Iterator<T> records) throws Exception {
    List<Added> files = new ArrayList<>();
    try {
      if (!plan.partitions().isEmpty()) {
        var partitions = new Partitions(plan.partitions(), plan.writer().columns());
        Grouper.ofTask()
            .forEachGroup(
                records,
                partitions::folderOf,
                (folder, rows) -> files.add(store(folder, partitions.valuesOf(folder), rows)));
      } else if (records.hasNext()) {
        files.add(store("", Map.of(), records));
      }
    } catch (Exception e) {
      try {
        plan.table().system().delete(files.stream().map(this::locationOf).toList());
      } catch (IOException again) {
        e.addSuppressed(again);
      }
      throw e;
    }
    return new Receipt(files, TaskContext.get().attemptNumber() > 0);
  }

  private Added store(String folder, Map<String, @Nullable String> partition, Iterator<T> rows)
      throws IOException {
    int task = TaskContext.get().partitionId();
    String path =
        folder + prefix + String.format(Locale.ROOT, "%06d-%s.parquet", task, UUID.randomUUID());
    try (NewFile file = plan.table().system().newFile(plan.table().location() + "/" + path)) {
      TableWriter.Written written = plan.writer().write(rows, file);
      file.commit();
      return new Added(path, partition, written.bytes(), Statistics.of(written, plan.indexed()));
    }
  }

  private String locationOf(Added file) {
    return plan.table().location() + "/" + file.path();
  }

  @Override
  public synchronized void commit(List<Receipt> receipts) throws IOException {
    Table table = plan.table();
    List<Added> files = new ArrayList<>();
    for (Receipt receipt : receipts) {
      // One file of each task shows that its executor wrote where readers will look.
      if (!receipt.files.isEmpty()
          && table.system().find(locationOf(receipt.files.get(0))) == null) {
        throw table.refusal(
            "write to",
            receipt.files.get(0).path
                + " is not there. Every executor must see the table's folder at the same place.");
      }
      files.addAll(receipt.files);
    }
    var commit = new Commit(plan, id);
    try {
      commit.land(files, started);
    } finally {
      mayBeCommitted = commit.mayHaveLanded();
    }
    // The rows are in the table, so nothing may fail the job now.
    try {
      commit.checkpointIfDue();
      if (receipts.stream().anyMatch(Receipt::wasRetry)) {
        deleteAllBut(files);
      }
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(Write.class)
          .warn("Committed to {}, but could not tidy up: {}", table.location(), e.toString());
    }
  }

  /** Waits for a commit that is under way, whose files it must not take. */
  @Override
  public synchronized void abort() throws IOException {
    if (!mayBeCommitted) {
      deleteAllBut(List.of());
    }
  }

  private void deleteAllBut(List<Added> winners) throws IOException {
    // By name, since a file system may spell a folder otherwise than it was given.
    Set<String> kept = new HashSet<>();
    winners.forEach(file -> kept.add(Table.nameOf(file.path)));
    plan.table()
        .system()
        .delete(
            plan.table().dataFiles().stream()
                .filter(file -> file.name().startsWith(prefix) && !kept.contains(file.name()))
                .map(file -> file.location)
                .toList());
    plan.table()
        .system()
        .dropUnfinished(plan.table().location(), it -> it.name().startsWith(prefix));
  }
}
