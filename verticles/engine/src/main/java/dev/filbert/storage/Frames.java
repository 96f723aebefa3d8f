package dev.filbert.storage;

import java.util.Iterator;
import java.util.List;

/** Frames to read, one after another. Reading may block. */
@FunctionalInterface
public interface Frames {
  /**
   * Reads the next frame, if there is one.
   *
   * @throws BlockUnreadableException if its block is gone or damaged
   */
  boolean next(Frame into);

  static Frames of(List<byte[]> frames) {
    Iterator<byte[]> each = frames.iterator();
    return into -> {
      if (!each.hasNext()) {
        return false;
      }
      into.wrap(each.next());
      return true;
    };
  }
}
