package dev.filbert.function;

import java.io.Serializable;

/** Opens a client, a pool or the like. It runs on a task's thread, and may block. */
@FunctionalInterface
public interface Opener<R> extends Serializable {
  R open() throws Exception;
}
