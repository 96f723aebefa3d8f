package dev.filbert.generator;

import dev.filbert.FilbertOptions;
import java.nio.file.Path;

/** Where a program runs. With little memory, a few hundred rows spill tables and evict caches. */
enum Engine {
  AMPLE("local[2,4]", "0", "0"),
  SMALL("local[2,4]", "8KiB", "64KiB"),
  TINY("local[2,4]", "1KiB", "8KiB"),
  CLUSTER("local-cluster[2,2,256]", "4KiB", "32KiB");

  private final String master;
  private final String taskMemory;
  private final String memory;

  Engine(String master, String taskMemory, String memory) {
    this.master = master;
    this.taskMemory = taskMemory;
    this.memory = memory;
  }

  FilbertOptions options(Path workFolder) {
    return new FilbertOptions()
        .setMaster(master)
        .set("work-dir", workFolder)
        .set("scheduler.retry-delay", "0ms")
        .set("scheduler.resubmit-delay", "1ms")
        .set("scheduler.locality-wait", "10ms")
        // A broadcast join's order depends on what a job asks. Queries tries those.
        .set("optimizer.broadcast-size", 0)
        .set("executor.task-memory", taskMemory)
        .set("executor.memory", memory);
  }

  @Override
  public String toString() {
    return "%s, executor.task-memory=%s, executor.memory=%s".formatted(master, taskMemory, memory);
  }
}
