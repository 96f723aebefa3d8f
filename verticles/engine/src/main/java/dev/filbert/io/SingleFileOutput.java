package dev.filbert.io;

import dev.filbert.Sink;
import dev.filbert.TaskContext;
import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.FileDraft;
import dev.filbert.io.fs.FileSystem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * One file. Tasks encode and compress its pieces side by side, so the commit only copies bytes. An
 * attempt's receipt is the name of its piece.
 */
record SingleFileOutput<T>(
    FileSystem files, FileDraft draft, String ending, FileSink.Joinable<T> format)
    implements Sink.Output<T, String> {
  @Override
  public String write(Iterator<T> records) throws Exception {
    TaskContext task = TaskContext.get();
    FileSink.fill(
        draft.newFile(task.attemptId()),
        compression().filter(Compression::joins),
        task.partitionId() == 0 ? format : format::writeMore,
        records);
    return task.attemptId();
  }

  @Override
  public void commit(List<String> receipts) throws Exception {
    if (receipts.isEmpty()) {
      FileSink.fill(draft.result(), compression(), format, Collections.emptyIterator());
      return;
    }
    List<InputFile> pieces = new ArrayList<>();
    for (String name : receipts) {
      Entry piece = files.find(draft.locationOf(name));
      if (piece == null) {
        throw new IOException("Cannot see " + draft.locationOf(name) + ", which a task wrote");
      }
      pieces.add(new InputFile(files, piece));
    }
    FileSink.fill(
        draft.result(),
        compression().filter(compression -> !compression.joins()),
        (none, out) -> format.join(pieces, out),
        Collections.emptyIterator());
  }

  @Override
  public void abort() throws IOException {
    draft.discard();
  }

  private Optional<Compression> compression() throws IOException {
    return Compression.of(Path.of("part" + ending));
  }
}
