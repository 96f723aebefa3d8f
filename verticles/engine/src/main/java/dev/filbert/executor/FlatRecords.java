package dev.filbert.executor;

import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.Use;
import dev.filbert.serial.Digest;
import dev.filbert.serial.Footprint;
import java.util.Arrays;

/** Gathers the records of a partition that is being cached into chunks of columns. */
final class FlatRecords {
  /** Rows that never change, and about the heap that they add. */
  record Chunk(Columns rows, long digest, long footprint) {}

  private static final int ARRAY_OVERHEAD = 24;

  private final Digest digests;
  private final Columns waiting = new Columns(Use.WHOLE);

  /** Each array's recent values, by hash. A row that repeats one shares it. */
  private Object[][] recent = {};

  private long digest;
  private long footprint;

  FlatRecords(Digest digests) {
    this.digests = digests;
  }

  /** Tells whether the {@link #waiting} rows must be taken now. */
  boolean add(Object record) {
    waiting.add(record);
    return waiting.size() == Batches.MAX_ROWS
        || waiting.weight() > Columns.MAX_WEIGHT
        || !waiting.layout().isFlat;
  }

  Columns waiting() {
    return waiting;
  }

  /** Takes the waiting rows, which are flat. */
  Chunk take() {
    Layout layout = waiting.layout();
    int size = waiting.size();
    var rows = new Columns(layout, size);
    rows.resize(size);
    if (recent.length != layout.objects) {
      recent = new Object[layout.objects][16 * Integer.highestOneBit(size)];
    }
    digest = size;
    footprint = 64 + (long) ARRAY_OVERHEAD * (layout.bits + layout.objects);
    footprint += size * (8L * layout.bits + 4L * layout.objects);
    move(layout, 0, 0, rows);
    waiting.clear();
    return new Chunk(rows, digest, footprint);
  }

  private void move(Layout node, int bit, int object, Columns into) {
    digest = Digest.mix(digest, node.type.getName().hashCode());
    if (node.kind == Layout.Kind.VALUE) {
      moveValues(waiting.objects()[object], into.objects()[object], recent[object]);
    } else if (node.kind != Layout.Kind.RECORD && node.bits > 0) {
      moveBits(node.type, waiting.bits()[bit], into.bits()[bit]);
      bit++;
    }
    for (Layout part : node.parts) {
      move(part, bit, object, into);
      bit += part.bits;
      object += part.objects;
    }
  }

  private void moveBits(Class<?> type, long[] from, long[] to) {
    System.arraycopy(from, 0, to, 0, to.length);
    // An absent value writes nothing, and must not find an earlier row's.
    Arrays.fill(from, 0);
    long hash = digest;
    for (long bits : to) {
      boolean isNan =
          type == double.class
              ? Double.isNaN(Double.longBitsToDouble(bits))
              : type == float.class && Float.isNaN(Float.intBitsToFloat((int) bits));
      hash = Digest.mix(hash, isNan ? -1 : bits);
    }
    digest = hash;
  }

  private void moveValues(Object[] from, Object[] to, Object[] known) {
    for (int row = 0; row < to.length; row++) {
      Object value = from[row];
      long hash = digests.of(value);
      digest = Digest.mix(digest, hash);
      if (value != null) {
        int slot = (int) ((hash * 0x9E3779B97F4A7C15L) >>> 40) & (known.length - 1);
        if (!value.equals(known[slot])) {
          known[slot] = value;
          footprint += Footprint.of(value);
        }
        to[row] = known[slot];
      }
    }
  }
}
