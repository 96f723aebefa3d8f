package dev.filbert.scheduler;

import dev.filbert.config.Settings;
import dev.filbert.id.Address;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.JobId;
import dev.filbert.id.RunId;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.protocol.FromExecutor.Ended;
import dev.filbert.protocol.FromExecutor.RegisterExecutor;
import dev.filbert.protocol.FromExecutor.Running;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.protocol.FromSubmitter.AddPlan;
import dev.filbert.protocol.FromSubmitter.Confirm;
import dev.filbert.protocol.FromSubmitter.EndJob;
import dev.filbert.protocol.FromSubmitter.OpenRun;
import dev.filbert.protocol.FromSubmitter.RegisterSubmitter;
import dev.filbert.protocol.FromSubmitter.Release;
import dev.filbert.protocol.FromSubmitter.SubmitJob;
import dev.filbert.protocol.NarrowInput;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.Outcome.MapOutput;
import dev.filbert.protocol.Outcome.ResultValue;
import dev.filbert.protocol.RunCode;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToSubmitter.Deliver;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.scheduler.Turn.Event;
import dev.filbert.shuffle.MapStatus;
import dev.filbert.storage.Blob;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Drives the core as fast as it goes, with executors and a submitter that answer at once. */
final class Load {
  private static final RunId RUN = new RunId("load");
  private static final Address SUBMITTER = new Address("node", "host", "submitter");
  private static final int CORES = 4;
  private static final Outcome VALUE = new ResultValue(new Blob.Inline(List.of()), List.of());

  private final Scheduler core =
      new Scheduler(1, "leader", SchedulerSettings.of(Settings.of(new JsonObject()), false));
  private final Deque<Event> events = new ArrayDeque<>();
  private final AttemptMetrics metrics;
  private final Map<Integer, Integer> reducers = new HashMap<>();
  private int datasets;
  private int stages;
  private long now;
  private int launches;
  private int delivered;

  Load(int executors, Duration taskTime) {
    metrics =
        new AttemptMetrics(
            "host", 0, 0, taskTime.toNanos(), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, null, null, null);
    for (int i = 0; i < executors; i++) {
      Address address = new Address("node" + i, "host" + i, "executor" + i);
      ExecutorInfo info = new ExecutorInfo(new ExecutorId("e" + i), address.host(), CORES, address);
      RegisterExecutor registration = new RegisterExecutor(info, List.of(), List.of(), List.of());
      events.add(new Event.Received(address, registration));
    }
    request(new RegisterSubmitter(SUBMITTER));
    request(new OpenRun(RUN, 0, null, new RunCode(List.of(), List.of(), null), Map.of()));
    drain();
  }

  /** Runs 100,000 tasks in the heap that it is given, and a shuffle of 2,000 by 2,000. */
  public static void main(String[] args) {
    Load load = new Load(100, Duration.ofSeconds(1));
    System.out.println(load.run(load.source(100_000), 100_000));
    System.out.println(load.run(load.shuffle(load.source(2000), 2000), 2000));
  }

  static void compareClusterSizes() {
    int tasks = 200_000;
    for (Duration taskTime : List.of(Duration.ofSeconds(1), Duration.ofNanos(10_000))) {
      double[] best = {Double.MAX_VALUE, Double.MAX_VALUE};
      for (int round = 0; round < 20; round++) {
        Load load = new Load(round % 2 == 0 ? 10 : 1000, taskTime);
        long start = System.nanoTime();
        World.check(load.run(load.source(tasks), tasks) == tasks, "Tasks went missing", tasks);
        best[round % 2] = Math.min(best[round % 2], (System.nanoTime() - start) / 1e3 / tasks);
      }
      System.out.printf(
          "%s tasks: %.2f us each at 10 executors, %.2f us at 1,000 (%.2f times)%n",
          taskTime.toSeconds() > 0 ? "Long" : "Short", best[0], best[1], best[1] / best[0]);
    }
  }

  int source(int partitions) {
    return add(
        new DatasetPlan(datasets++, partitions, List.of(), List.of(), new byte[0]), List.of());
  }

  int map(int dataset, int partitions) {
    List<NarrowInput> inputs = List.of(new NarrowInput(dataset, NarrowInput.Mapping.SHIFTED, 0));
    return add(new DatasetPlan(datasets++, partitions, inputs, List.of(), new byte[0]), List.of());
  }

  int shuffle(int dataset, int partitions) {
    StagePlan stage = new StagePlan(stages++, dataset, partitions, "shuffle", new byte[0]);
    reducers.put(stage.id(), partitions);
    DatasetPlan reader =
        new DatasetPlan(datasets++, partitions, List.of(), List.of(stage.id()), new byte[0]);
    return add(reader, List.of(stage));
  }

  /** Runs a job to its end, and returns how many values it delivered. */
  int run(int dataset, int partitions) {
    StagePlan stage = new StagePlan(stages++, dataset, 0, "job", new byte[0]);
    JobId job = new JobId(RUN, stage.id());
    delivered = 0;
    request(new AddPlan(RUN, List.of(), List.of(stage)));
    request(new SubmitJob(job, stage.id(), IntStream.range(0, partitions).toArray(), partitions));
    drain();
    request(new EndJob(job, "done", false));
    request(new Release(RUN, List.of(), List.of(stage.id())));
    drain();
    return delivered;
  }

  int launches() {
    return launches;
  }

  private int add(DatasetPlan dataset, List<StagePlan> newStages) {
    request(new AddPlan(RUN, List.of(dataset), newStages));
    return dataset.id();
  }

  private void request(FromSubmitter message) {
    events.add(new Event.Received(SUBMITTER, message));
  }

  private void drain() {
    while (!events.isEmpty()) {
      for (Effect effect : core.handle(events.remove(), now++)) {
        if (effect instanceof Effect.Send send && send.message() instanceof Launch launch) {
          answer(send.peer(), launch);
        } else if (effect instanceof Effect.Send send && send.message() instanceof Deliver value) {
          delivered++;
          request(new Confirm(value.attempt(), null));
        } else if (effect instanceof Effect.Publish entry) {
          events.add(new Event.Published(entry.shuffle(), entry.epoch(), null));
        }
      }
    }
  }

  private void answer(Address executor, Launch launch) {
    launches++;
    Integer buckets = reducers.get(launch.stage().number());
    Outcome outcome =
        buckets == null
            ? VALUE
            : new MapOutput(
                new MapStatus(launch.attempt(), executor, new byte[buckets], 0, 0, 0), List.of());
    events.add(new Event.Received(executor, new Running(launch.attempt())));
    events.add(new Event.Received(executor, new Ended(launch.attempt(), outcome, metrics)));
  }
}
