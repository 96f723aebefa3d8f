package dev.filbert.delta.kernel;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.filbert.Source;
import dev.filbert.formats.parquet.ParquetFormat;
import dev.filbert.formats.parquet.ParquetSplit;
import dev.filbert.formats.row.ReadOptions;
import dev.filbert.io.FileSlice;
import dev.filbert.io.InputFile;
import dev.filbert.io.fs.NewFile;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.data.DefaultJsonRow;
import io.delta.kernel.defaults.internal.data.DefaultRowBasedColumnarBatch;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The only Parquet files that Kernel touches. Their rows pass as {@link Action}s, by way of JSON.
 */
record Checkpoints(KernelFiles files, long removalsSince) implements ParquetHandler {
  private static final int BATCH_ROWS = 1024;
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  @Override
  public CloseableIterator<FileReadResult> readParquetFiles(
      CloseableIterator<FileStatus> parts, StructType schema, Optional<Predicate> hint) {
    return parts.flatMap(part -> read(part.getPath(), schema));
  }

  private CloseableIterator<FileReadResult> read(String path, StructType schema) {
    boolean wantsFiles = schema.indexOf("add") >= 0 || schema.indexOf("remove") >= 0;
    Class<?> record = wantsFiles ? Action.class : Action.Header.class;
    Source.Records<?> actions;
    try {
      var file = new InputFile(files.system, files.find(path));
      actions = new ParquetSplit<>(FileSlice.whole(file), record, new ReadOptions()).open();
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    return new CloseableIterator<>() {
      @Override
      public boolean hasNext() {
        return actions.hasNext();
      }

      @Override
      public FileReadResult next() {
        List<Row> rows = new ArrayList<>();
        do {
          rows.add(new DefaultJsonRow(JSON.valueToTree(actions.next()), schema));
        } while (rows.size() < BATCH_ROWS && actions.hasNext());
        return new FileReadResult(new DefaultRowBasedColumnarBatch(schema, rows), path);
      }

      @Override
      public void close() throws IOException {
        actions.close();
      }
    };
  }

  /** Two writers of one version's checkpoint write the same, so either may stay. */
  @Override
  public void writeParquetFileAtomically(
      String path, CloseableIterator<FilteredColumnarBatch> batches) throws IOException {
    Set<List<Object>> seen = new HashSet<>();
    try (var actions = batches.flatMap(batch -> kept(batch, seen));
        NewFile file = files.system.newFile(path)) {
      try (OutputStream out = file.buffered()) {
        new ParquetFormat<>(Action.class, ParquetFormat.ROW_GROUP_BYTES).write(actions, out);
      }
      file.commit();
    }
  }

  /**
   * Kernel drops the removals that the last checkpoint held, without which another engine's vacuum
   * would take their files too early. Rows come newest first, so a file's first one is its state.
   */
  private CloseableIterator<Action> kept(FilteredColumnarBatch batch, Set<List<Object>> seen) {
    ColumnVector selected = batch.getSelectionVector().orElseThrow();
    List<Row> rows = batch.getData().getRows().toInMemoryList();
    List<Action> kept = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      Action action = actionOf(rows.get(i));
      Action.Remove gone = action.remove();
      boolean isRecentRemoval =
          gone != null
              && seen.add(Arrays.asList(gone.path(), gone.deletionVector()))
              && gone.deletionTimestamp() != null
              && gone.deletionTimestamp() > removalsSince;
      if (action.add() != null) {
        seen.add(Arrays.asList(action.add().path(), action.add().deletionVector()));
      }
      if (gone == null ? selected.getBoolean(i) : isRecentRemoval) {
        kept.add(action);
      }
    }
    return Utils.toCloseableIterator(kept.iterator());
  }

  private static Action actionOf(Row row) {
    try {
      return JSON.readValue(JsonUtils.rowToJson(row), Action.class);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public CloseableIterator<DataFileStatus> writeParquetFiles(
      String folder, CloseableIterator<FilteredColumnarBatch> data, List<Column> statistics) {
    throw new UnsupportedOperationException("Tasks write the data files");
  }
}
