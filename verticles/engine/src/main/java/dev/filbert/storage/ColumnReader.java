package dev.filbert.storage;

import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.column.Use;
import dev.filbert.serial.Codec;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;

/** Reads each frame that a {@link ColumnWriter} wrote into columns, which it refills. */
public final class ColumnReader implements Iterator<Columns> {
  private final Frames frames;
  private final Codec codec;
  private final Frame frame = new Frame();
  private final Map<Layout, Layout> layouts = new HashMap<>();
  private Columns rows = new Columns(Use.WHOLE);
  private boolean hasFrame;

  public ColumnReader(Frames frames, Codec codec) {
    this.frames = frames;
    this.codec = codec;
  }

  @Override
  public boolean hasNext() {
    hasFrame = hasFrame || frames.next(frame);
    return hasFrame;
  }

  @Override
  public Columns next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    hasFrame = false;
    var packed = new ColumnFrame(frame, codec, layouts);
    rows = rows.refilled(packed.layout, packed.rows);
    packed.unpack(rows);
    return rows;
  }
}
