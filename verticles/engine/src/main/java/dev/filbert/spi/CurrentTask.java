package dev.filbert.spi;

import dev.filbert.TaskContext;
import org.jspecify.annotations.Nullable;

/** The attempt that each task thread is running. */
public final class CurrentTask {
  private static final ThreadLocal<@Nullable TaskContext> TASK = new ThreadLocal<>();

  private CurrentTask() {}

  public static @Nullable TaskContext get() {
    return TASK.get();
  }

  public static void set(@Nullable TaskContext task) {
    TASK.set(task);
  }
}
