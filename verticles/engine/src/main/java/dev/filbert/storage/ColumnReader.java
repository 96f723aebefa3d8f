package dev.filbert.storage;

import dev.filbert.column.Columns;
import dev.filbert.column.Use;
import dev.filbert.serial.Codec;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** Reads each frame that a {@link ColumnWriter} wrote into columns, which it refills. */
public final class ColumnReader implements Iterator<Columns> {
  private final Frames frames;
  private final Frame frame = new Frame();
  private final ColumnFrame.Sharing sharing;
  private Columns rows = new Columns(Use.WHOLE);
  private boolean hasFrame;

  public ColumnReader(Frames frames, Codec codec) {
    this.frames = frames;
    sharing = new ColumnFrame.Sharing(codec);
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
    var packed = new ColumnFrame(frame, sharing);
    rows = rows.refilled(packed.layout, packed.rows);
    packed.unpack(rows);
    return rows;
  }
}
