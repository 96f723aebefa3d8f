package dev.filbert.sort;

import dev.filbert.column.Layout;
import dev.filbert.serial.Codec;
import dev.filbert.storage.ColumnFrame;
import dev.filbert.storage.Frame;
import dev.filbert.storage.Frames;
import java.util.Map;

/** Points at one packed pair after another. Their frames are never reused. */
@SuppressWarnings("NullAway") // It points at nothing until it is first moved.
abstract class Cursor {
  ColumnFrame frame;
  int row;

  /** Moves to the next pair, if there is one. */
  abstract boolean advance();

  static Cursor over(Frames frames, Codec codec, Map<Layout, Layout> layouts) {
    return new Cursor() {
      @Override
      boolean advance() {
        if (frame != null && ++row < frame.rows) {
          return true;
        }
        var next = new Frame();
        frame = frames.next(next) ? new ColumnFrame(next.trimmed(), codec, layouts) : null;
        row = 0;
        return frame != null;
      }
    };
  }
}
