package dev.filbert.shuffle;

import dev.filbert.Pair;
import dev.filbert.serial.Codec;
import dev.filbert.storage.Frames;
import dev.filbert.storage.Values;
import java.util.Iterator;

/** Decodes frames in which each key is followed by its value. */
public final class Pairs implements Iterator<Pair<Object, Object>> {
  private final Values<Object> values;

  public Pairs(Frames frames, Codec codec) {
    values = new Values<>(frames, codec);
  }

  @Override
  public boolean hasNext() {
    return values.hasNext();
  }

  @Override
  public Pair<Object, Object> next() {
    return new Pair<>(values.next(), values.next());
  }
}
