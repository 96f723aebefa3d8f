package dev.filbert;

import dev.filbert.spi.CurrentTask;
import io.vertx.core.Vertx;
import java.nio.file.Path;

/** What a function can learn about the attempt that is running it. */
public interface TaskContext {
  /**
   * The attempt on this thread.
   *
   * @throws IllegalStateException outside a task
   */
  static TaskContext get() {
    if (CurrentTask.get() instanceof TaskContext task) {
      return task;
    }
    throw new IllegalStateException("TaskContext.get() works only on a task's own thread");
  }

  int stageId();

  int partitionId();

  /** How many attempts at this task came before this one. */
  int attemptNumber();

  /** An id that no other attempt in the cluster has. It is safe in a file name. */
  String attemptId();

  String executorId();

  /**
   * The executor's Vert.x. The clients and timers that a task makes with it belong to the attempt,
   * as they would to a verticle, and are closed when it ends or is killed. For a client that
   * outlasts the attempt, use {@link Run#resource}. The Vert.x itself serves the whole process, so
   * its {@code close()} only returns a failure.
   */
  Vertx vertx();

  /** Whether the attempt was told to stop. A function that runs for long should look. */
  boolean isKilled();

  /** Runs {@code listener} when the attempt ends, however it ends. The last added runs first. */
  void addCompletionListener(AutoCloseable listener);

  /** This executor's copy of a file that {@link RunOptions#addFile} shipped. */
  Path file(String name);
}
