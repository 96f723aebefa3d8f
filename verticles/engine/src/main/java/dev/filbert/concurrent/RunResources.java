package dev.filbert.concurrent;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.LoggerFactory;

/** What a run keeps open on one node until it ends. It is for threads that may block. */
public final class RunResources {
  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private boolean ended;

  /** One that comes after the end is closed at once. */
  public synchronized void add(AutoCloseable resource) {
    open.push(resource);
    if (ended) {
      close();
    }
  }

  /** Closes each, the last first, whatever the others do. */
  public synchronized void close() {
    ended = true;
    while (!open.isEmpty()) {
      try {
        open.pop().close();
      } catch (Exception e) {
        LoggerFactory.getLogger(RunResources.class).warn("Could not close what a run had held", e);
      }
    }
  }
}
