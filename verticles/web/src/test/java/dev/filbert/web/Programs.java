package dev.filbert.web;

import dev.filbert.Filbert;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** What the tests run. A task or a program waits at a gate until the test opens it. */
public final class Programs {
  private static final Map<String, CountDownLatch> GATES = new ConcurrentHashMap<>();

  private Programs() {}

  static Filbert registerOn(Filbert filbert) {
    return filbert
        .register("count", new Count())
        .register(
            "text", (run, args) -> Future.succeededFuture("x".repeat(args.getInteger("length"))))
        .register(
            "fail",
            (run, args) -> {
              int length = args.getInteger("length", 4);
              return run.range(0, 1, 1)
                  .foreach(
                      n -> {
                        throw new IllegalStateException("<b>!".repeat(length / 4));
                      });
            });
  }

  static void open(String gate) {
    gate(gate).countDown();
  }

  static CountDownLatch gate(String name) {
    return GATES.computeIfAbsent(name, key -> new CountDownLatch(name.isEmpty() ? 0 : 1));
  }

  /**
   * Counts one number for each task, in some jobs. It starts after one gate, and ends after
   * another.
   */
  public static final class Count implements Program {
    @Override
    public String name() {
      return "count";
    }

    @Override
    public List<Parameter> parameters() {
      return List.of(
          Parameter.optional("tasks", Parameter.Type.INTEGER, "Tasks in each job", 4),
          Parameter.optional("jobs", Parameter.Type.INTEGER, "Jobs", 1),
          Parameter.optional("start", Parameter.Type.STRING, "The program's gate", ""),
          Parameter.optional("end", Parameter.Type.STRING, "The last task's gate", ""));
    }

    @Override
    public Future<?> execute(Run run, JsonObject args) throws InterruptedException {
      gate(args.getString("start")).await();
      int tasks = args.getInteger("tasks");
      String end = args.getString("end");
      long total = 0;
      for (int job = 0; job < args.getInteger("jobs"); job++) {
        total +=
            run.range(0, tasks, tasks)
                .map(
                    n -> {
                      gate(n == tasks - 1 ? end : "").await();
                      return n;
                    })
                .count()
                .await();
      }
      return Future.succeededFuture(total);
    }
  }
}
