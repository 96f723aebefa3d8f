package dev.filbert.web.benchmark;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.web.WebVerticle;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;

/** The process that is measured. It prints its port, and ends when its input does. */
public final class BenchmarkServer {
  private static final Semaphore START = new Semaphore(0);

  private BenchmarkServer() {}

  public static void main(String[] args) throws IOException {
    Filbert filbert = Filbert.start("local[*]").await();
    filbert
        .register("work", BenchmarkServer::work)
        .register("memory", (run, none) -> Future.succeededFuture(memory()));
    filbert.register(
        "go",
        (run, none) -> {
          START.release();
          return Future.succeededFuture();
        });
    WebVerticle web = new WebVerticle();
    filbert
        .vertx()
        .deployVerticle(web, new DeploymentOptions().setConfig(JsonObject.of("web.port", 0)))
        .await();
    System.out.println(web.port());
    System.in.readAllBytes();
    filbert.close().await();
  }

  /** Waits until its watchers are in place, and times one job that keeps every core busy. */
  private static Future<?> work(Run run, JsonObject args) throws InterruptedException {
    int tasks = args.getInteger("tasks");
    long steps = args.getLong("steps");
    START.acquire();
    long start = System.nanoTime();
    long checksum =
        run.range(0, tasks, tasks)
            .map(seed -> new SplittableRandom(seed).longs(steps).reduce(0, (a, b) -> a * 31 + b))
            .reduce(Long::sum)
            .await();
    return Future.succeededFuture(
        JsonObject.of("seconds", (System.nanoTime() - start) / 1e9, "checksum", checksum));
  }

  /** Live heap and direct buffers, in MiB. */
  private static double memory() {
    ManagementFactory.getMemoryMXBean().gc();
    long direct =
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
    return (ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() + direct)
        / 1048576.0;
  }
}
