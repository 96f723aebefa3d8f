package dev.filbert.formats.row;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.Part;
import dev.filbert.column.Use;
import dev.filbert.formats.BadRow;
import dev.filbert.io.FileSlice;
import dev.filbert.io.TextStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a text format as columns. A format puts an ordinary row's cells into the slots, and
 * makes a whole record of any other row, which is also how it finds what is wrong with one.
 */
public abstract class TextBatches implements Batches {
  private static final int MAX_BATCH_BYTES = 1 << 20;
  private static final long MAX_BYTES_ABOVE = 16 << 20;

  /** One for each component. */
  protected final Slot[] slots;

  private final FileSlice slice;
  private final ReadOptions options;
  private final @Nullable RecordShape shape;
  private final int capacity;
  private final Columns columns;

  /** For a record whose constructor does something, its arguments in each row; otherwise null. */
  private final @Nullable Object @Nullable [][] arguments;

  private @Nullable Exception failure;

  /** Without a shape, rows are objects of the format's own making. */
  protected TextBatches(
      FileSlice slice, @Nullable RecordShape shape, Use use, ReadOptions options) {
    this.slice = slice;
    this.options = options;
    this.shape = shape;
    this.capacity = (int) Math.min(MAX_ROWS, 16 + (slice.end() - slice.start()) / 16);
    this.slots = new Slot[shape == null ? 0 : shape.components.size()];
    if (shape == null || !Layout.isPlain(shape.type)) {
      columns = new Columns(Layout.OBJECT, capacity);
      arguments = new Object[slots.length][capacity];
      for (int i = 0; i < slots.length; i++) {
        slots[i] =
            new Slot(requireNonNull(shape).components.get(i).type(), null, null, arguments[i]);
      }
      return;
    }
    List<Layout> parts = new ArrayList<>();
    for (RecordShape.Component component : shape.components) {
      boolean used = use.of(Part.of(shape.type, component.accessor().getName())) != null;
      parts.add(used ? Slot.layout(component.type()) : Layout.UNUSED);
    }
    columns = new Columns(Layout.record(shape.type, parts), capacity);
    arguments = null;
    for (int i = 0, bits = 0, objects = 0; i < slots.length; i++) {
      Layout part = parts.get(i);
      slots[i] =
          new Slot(
              shape.components.get(i).type(),
              part.parts.isEmpty() ? null : columns.bits()[bits++],
              part.bits > part.parts.size() ? columns.bits()[bits++] : null,
              part.objects > 0 ? columns.objects()[objects++] : null);
    }
  }

  /** Whether a job may leave rows and components of this class unread. */
  public static boolean isPure(@Nullable Class<?> record, ReadOptions options) {
    return options.badRows == null && (record == null || RecordShape.of(record).runsNoCode());
  }

  /** Reads the next row of data, if there is one. A {@link BadValue} spoils only that row. */
  protected abstract boolean read(int row) throws IOException;

  /** The last row as a bad one. */
  protected abstract BadRow blame(BadValue problem) throws IOException;

  /** A reader of the file's rows above this one's. */
  protected abstract Batches above() throws IOException;

  protected abstract TextStream stream();

  /** Ends a row whose slots are all filled. */
  protected final void complete(int row) {
    if (arguments != null) {
      @Nullable Object[] values = new Object[slots.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = arguments[i][row];
      }
      columns.objects()[0][row] = requireNonNull(shape).construct(values);
    }
  }

  protected final void put(int row, Object whole) {
    if (arguments != null) {
      columns.objects()[0][row] = whole;
      return;
    }
    for (int i = 0; i < slots.length; i++) {
      slots[i].put(row, requireNonNull(shape).components.get(i).get(whole));
    }
  }

  @Override
  public final int next() throws IOException {
    int rows = 0;
    do {
      reportFailure();
      TextStream in = stream();
      long full = in.bytesDecoded() + MAX_BATCH_BYTES;
      try {
        while (rows < capacity && in.bytesDecoded() <= full && read(rows)) {
          rows++;
        }
      } catch (IOException | RuntimeException e) {
        failure = e;
      }
    } while (rows == 0 && failure != null);
    return rows;
  }

  private void reportFailure() throws IOException {
    Exception known = failure;
    failure = null;
    if (known instanceof BadValue problem) {
      // So the error names the file's first bad row, whichever task gets to one first.
      if (options.badRows == null && slice.start() > 0 && slice.start() <= MAX_BYTES_ABOVE) {
        try (Batches rows = above()) {
          while (rows.next() > 0) {}
        }
      }
      options.reject(blame(problem), "line");
    } else if (known instanceof IOException e) {
      throw e;
    } else if (known != null) {
      throw (RuntimeException) known;
    }
  }

  @Override
  public final Columns columns() {
    return columns;
  }

  @Override
  public final long bytesRead() {
    return stream().bytesRead();
  }
}
