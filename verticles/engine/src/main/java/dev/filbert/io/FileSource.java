package dev.filbert.io;

import dev.filbert.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A source over a file, a folder or a glob. It lists the files once, cuts large ones and packs
 * small ones together, in path order; a subclass says how to read the slices.
 */
public abstract class FileSource<T> implements Source<T> {
  /** The longest line or record that a text format accepts. */
  public static final int MAX_RECORD_BYTES = 64 << 20;

  private static final long serialVersionUID = 1;
  private static final long MAX_SPLIT_BYTES = 128 << 20;

  /** Opening a file is weighed like reading this much, so that tiny files spread out too. */
  private static final long OPEN_BYTES = 32 << 10;

  private final String path;

  protected FileSource(String path) {
    this.path = path;
  }

  /** Whether reading can start in the middle of the file. */
  protected abstract boolean isSplittable(InputFile file) throws IOException;

  /**
   * Gives one split for each slice. It is called on the submitter, once for each file.
   *
   * @param slices adjacent slices that cover one file, cut at arbitrary bytes
   */
  protected abstract List<? extends Split<T>> splits(List<FileSlice> slices) throws IOException;

  /** The source that cuts these files. A format whose files must agree can look at them here. */
  protected FileSource<T> among(List<InputFile> files) throws IOException {
    return this;
  }

  /** Whether these could be the files of a Delta table, which are right only through its log. */
  protected boolean refusesTables() {
    return false;
  }

  @Override
  public final List<? extends Split<T>> split(int partitions) throws IOException {
    return split(Listing.of(path, refusesTables()), List.of(), partitions);
  }

  /**
   * Cuts and packs files that were not found by listing the path.
   *
   * @param log what was read to find them, which a sink sees among the job's inputs
   */
  public final List<? extends Split<T>> split(
      List<InputFile> files, List<InputFile> log, int partitions) throws IOException {
    FileSource<T> source = among(files);
    long total = 0;
    for (InputFile file : files) {
      total += file.size() + OPEN_BYTES;
    }
    // The files lie end to end along a line, which is cut into this many equal lengths.
    long count = Math.max(Math.max(partitions, 1), (total - 1) / MAX_SPLIT_BYTES + 1);
    double length = (double) total / count;

    Map<Long, FilePack<T>> packs = new TreeMap<>();
    long position = 0;
    for (InputFile file : files) {
      long weight = file.size() + OPEN_BYTES;
      Map<Long, FileSlice> slices =
          cut(file, position / length, (position + weight) / length, count);
      Iterator<? extends Split<T>> splits =
          source.splits(new ArrayList<>(slices.values())).iterator();
      for (Long pack : slices.keySet()) {
        packs.putIfAbsent(pack, new FilePack<>());
        packs.get(pack).add(file, splits.next());
      }
      position += weight;
    }
    if (packs.isEmpty()) {
      packs.put(0L, new FilePack<>());
    }
    packs.values().iterator().next().foundThrough(log);
    List<Split<T>> all = new ArrayList<>();
    for (FilePack<T> pack : packs.values()) {
      all.add(pack.finished());
    }
    return all;
  }

  /** Cuts a file that lies between {@code from} and {@code until}, measured in packs, by pack. */
  private Map<Long, FileSlice> cut(InputFile file, double from, double until, long count)
      throws IOException {
    long first = (long) from;
    long last = Math.min((long) until, count - 1);
    if (first >= last || file.size() == 0 || !isSplittable(file)) {
      return Map.of((long) ((from + until) / 2), FileSlice.whole(file));
    }
    Map<Long, FileSlice> pieces = new TreeMap<>();
    long start = 0;
    for (long pack = first; pack <= last; pack++) {
      long end =
          pack == last ? file.size() : Math.round((pack + 1 - from) / (until - from) * file.size());
      if (end > start) {
        pieces.put(pack, new FileSlice(file, start, end));
        start = end;
      }
    }
    return pieces;
  }
}
