package dev.filbert.io;

import dev.filbert.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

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

  @Override
  public final List<? extends Split<T>> split(int partitions) throws IOException {
    List<InputFile> files = Listing.of(path);
    long total = 0;
    for (InputFile file : files) {
      total += file.size() + OPEN_BYTES;
    }
    // The files lie end to end along a line, which is cut into this many equal lengths.
    long count = Math.max(Math.max(partitions, 1), (total - 1) / MAX_SPLIT_BYTES + 1);
    double length = (double) total / count;

    List<FilePack<T>> packs = new ArrayList<>();
    long lastPack = -1;
    long position = 0;
    for (InputFile file : files) {
      long weight = file.size() + OPEN_BYTES;
      List<Piece> pieces = cut(file, position / length, (position + weight) / length, count);
      List<FileSlice> slices = new ArrayList<>();
      for (Piece piece : pieces) {
        slices.add(piece.slice());
      }
      List<? extends Split<T>> splits = splits(slices);
      for (int i = 0; i < pieces.size(); i++) {
        if (pieces.get(i).pack() != lastPack) {
          lastPack = pieces.get(i).pack();
          packs.add(new FilePack<>());
        }
        packs.get(packs.size() - 1).add(file, splits.get(i));
      }
      position += weight;
    }
    return packs.isEmpty() ? List.of(new FilePack<T>()) : packs;
  }

  private record Piece(long pack, FileSlice slice) {}

  /** Cuts a file that lies between {@code from} and {@code until}, measured in packs. */
  private List<Piece> cut(InputFile file, double from, double until, long count)
      throws IOException {
    long first = (long) from;
    long last = Math.min((long) until, count - 1);
    if (first >= last || file.size() == 0 || !isSplittable(file)) {
      return List.of(new Piece((long) ((from + until) / 2), FileSlice.whole(file)));
    }
    List<Piece> pieces = new ArrayList<>();
    long start = 0;
    for (long pack = first; pack <= last; pack++) {
      long end =
          pack == last ? file.size() : Math.round((pack + 1 - from) / (until - from) * file.size());
      if (end > start) {
        pieces.add(new Piece(pack, new FileSlice(file, start, end)));
        start = end;
      }
    }
    return pieces;
  }
}
