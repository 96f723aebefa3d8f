package dev.filbert.submitter;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.LoggerFactory;

/** What a run keeps open on the submitter until it ends. It is for threads that may block. */
final class RunResources {
  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private boolean ended;

  /** One that comes after the end is closed at once. */
  synchronized void add(AutoCloseable resource) {
    open.push(resource);
    if (ended) {
      close();
    }
  }

  /** Closes each, the last first, whatever the others do. */
  synchronized void close() {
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
