package dev.filbert.sort;

import dev.filbert.storage.ColumnFrame;
import dev.filbert.storage.Frame;
import dev.filbert.storage.Frames;

/** Points at one packed pair after another. Their frames are never reused. */
@SuppressWarnings("NullAway") // It points at nothing until it is first moved.
abstract class Cursor {
  ColumnFrame frame;
  int row;

  /** Moves to the next pair, if there is one. */
  abstract boolean advance();

  static Cursor over(Frames frames, ColumnFrame.Sharing sharing) {
    return new Cursor() {
      @Override
      boolean advance() {
        if (frame != null && ++row < frame.rows) {
          return true;
        }
        var next = new Frame();
        frame = frames.next(next) ? new ColumnFrame(next.trimmed(), sharing) : null;
        row = 0;
        return frame != null;
      }
    };
  }
}
