package dev.filbert;

import java.io.Serializable;

/** A value that is sent once to each executor. Tasks share it, so they must not change it. */
public interface Broadcast<T> extends Serializable {
  T value();
}
