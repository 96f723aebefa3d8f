package dev.filbert.storage;

import dev.filbert.serial.Codec;
import dev.filbert.serial.Decoder;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** The values of frames, decoded one at a time. */
public final class Values<T> implements Iterator<T> {
  private final Frames frames;
  private final Frame frame = new Frame();
  private final Decoder decoder;

  public Values(Frames frames, Codec codec) {
    this.frames = frames;
    decoder = new Decoder(codec);
  }

  @Override
  public boolean hasNext() {
    return decoder.hasNext() || advance();
  }

  @Override
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return decoder.read();
  }

  private boolean advance() {
    while (frames.next(frame)) {
      if (decoder.open(frame.bytes(), frame.length()).hasNext()) {
        return true;
      }
    }
    return false;
  }
}
