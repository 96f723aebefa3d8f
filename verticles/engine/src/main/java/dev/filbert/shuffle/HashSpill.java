package dev.filbert.shuffle;

import dev.filbert.flow.Workspace;
import dev.filbert.storage.Block;
import dev.filbert.storage.Frames;
import dev.filbert.storage.ValueWriter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pairs on disk, in parts that each hold all the pairs of their keys, in the order written. */
final class HashSpill implements PairTarget {
  private static final int MIN_PARTS = 16;
  private static final int USUAL_PARTS = 64;
  private static final int MAX_PARTS = 256;

  /** Generous, since a part that still does not fit costs another pass. */
  private static final int HEAP_PER_ENCODED_BYTE = 10;

  private final Workspace workspace;
  private final long seed;
  private final int parts;
  private ValueWriter[] writers = {};
  private @Nullable Block block;

  /**
   * Each {@code depth} splits by a hash of its own. Nothing is allocated before the first write.
   */
  HashSpill(Workspace workspace, long expectedBytes, int depth) {
    this.workspace = workspace;
    seed = Keys.hash(depth + 1) | 1;
    long needed = expectedBytes * HEAP_PER_ENCODED_BYTE / workspace.tableMemory();
    parts =
        expectedBytes == PairInput.UNKNOWN
            ? USUAL_PARTS
            : (int) Math.max(MIN_PARTS, Math.min(MAX_PARTS, needed));
  }

  int parts() {
    return parts;
  }

  @Override
  public void write(Column keys, Column values) {
    for (int i = 0; i < keys.size(); i++) {
      write(keys, i, values, i);
    }
  }

  void write(Column keys, int key, Column values, int value) {
    if (block == null) {
      Block spill = workspace.newSpill(parts);
      block = spill;
      writers = new ValueWriter[parts];
      Arrays.setAll(
          writers,
          part ->
              new ValueWriter(
                  workspace.codec(),
                  workspace.spillTo(spill, part),
                  ValueWriter.frameSizeFor(parts, workspace.tableMemory() / 4)));
    }
    ValueWriter writer = writers[Keys.partition(keys.hashAt(key, seed), parts)];
    keys.writeTo(writer.encoder(), key);
    values.writeTo(writer.encoder(), value);
    writer.endRecord();
  }

  void seal() {
    for (ValueWriter writer : writers) {
      writer.flush();
    }
    writers = new ValueWriter[0];
    if (block != null) {
      block.seal();
    }
  }

  PairInput read(int part) {
    Frames frames = block == null ? Frames.of(List.of()) : block.read(part);
    return PairInput.decoded(
        new Pairs(frames, workspace.codec()), block == null ? 0 : block.size(part), workspace);
  }

  void free() {
    if (block != null) {
      block.free();
    }
  }
}
