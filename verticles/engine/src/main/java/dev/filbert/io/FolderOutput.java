package dev.filbert.io;

import dev.filbert.Sink;
import dev.filbert.TaskContext;
import dev.filbert.io.fs.Draft;
import dev.filbert.spi.Grouper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A folder with a file for each partition, or for each partition in each {@code name=value} folder.
 * An attempt's receipt has the names of its files, by what their paths start with.
 *
 * @param keepsEmpty whether a partition without records gets a file
 */
record FolderOutput<T>(
    Draft draft, String ending, FileSink.Format<T> format, boolean partitioned, boolean keepsEmpty)
    implements Sink.Output<T, Map<String, String>> {
  @Override
  public Map<String, String> write(Iterator<T> records) throws Exception {
    Map<String, String> files = new LinkedHashMap<>();
    if (!partitioned) {
      if (keepsEmpty || records.hasNext()) {
        files.put("", write(records, 0));
      }
      return files;
    }
    try {
      Grouper.ofTask()
          .forEachGroup(
              records,
              ((TableFormat<T>) format).folders(),
              (folder, group) -> files.put(folder + "/", write(group, files.size())));
    } catch (Exception e) {
      // Frees the space now, for the retry.
      for (String name : files.values()) {
        draft.deleteFile(name);
      }
      throw e;
    }
    return files;
  }

  private String write(Iterator<T> records, int number) throws Exception {
    String name = TaskContext.get().attemptId() + "." + number + ending;
    var compression = Compression.of(Path.of("part" + ending));
    FileSink.fill(draft.newFile(name), compression, format, records);
    return name;
  }

  @Override
  public void commit(List<Map<String, String>> receipts) throws IOException {
    // Equal widths keep name order the same as partition order.
    int digits = Math.max(5, Integer.toString(receipts.size() - 1).length());
    Map<String, String> winners = new LinkedHashMap<>();
    for (int partition = 0; partition < receipts.size(); partition++) {
      String number = Integer.toString(partition);
      String name = "part-" + "0".repeat(digits - number.length()) + number + ending;
      for (var file : receipts.get(partition).entrySet()) {
        winners.put(file.getKey() + name, file.getValue());
      }
    }
    draft.publish(winners);
  }

  @Override
  public void abort() throws IOException {
    draft.discard();
  }
}
