package dev.filbert.scheduler;

import static dev.filbert.scheduler.World.check;

import dev.filbert.StorageLevel;
import dev.filbert.id.JobId;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.protocol.AccumulatorUpdate;
import dev.filbert.protocol.DatasetPlan;
import dev.filbert.protocol.FromSubmitter.AddPlan;
import dev.filbert.protocol.FromSubmitter.Allow;
import dev.filbert.protocol.FromSubmitter.CancelStage;
import dev.filbert.protocol.FromSubmitter.EndJob;
import dev.filbert.protocol.FromSubmitter.KillStageAttempts;
import dev.filbert.protocol.FromSubmitter.OpenRun;
import dev.filbert.protocol.FromSubmitter.Persist;
import dev.filbert.protocol.FromSubmitter.Release;
import dev.filbert.protocol.FromSubmitter.SubmitJob;
import dev.filbert.protocol.RunCode;
import dev.filbert.protocol.StagePlan;
import dev.filbert.protocol.ToSubmitter.Deliver;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.protocol.ToSubmitter.RollBack;
import dev.filbert.protocol.ToSubmitter.ShuffleVersion;
import dev.filbert.submitter.Witness;
import dev.filbert.transport.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** A simulated program and its jobs. It checks every answer. */
final class ModelRun {
  private static final RunCode NO_CODE = new RunCode(List.of(), List.of(), null);
  private static final int STREAM_WINDOW = 2;

  private static final class ModelJob {
    final JobId id;
    final StagePlan stage;
    final List<Integer> partitions;
    final boolean stream;

    /** Replaced when the job is submitted again, which voids fetches that are under way. */
    Set<Integer> arriving = new HashSet<>();

    final Map<Integer, Value> held = new TreeMap<>();

    /** The partitions of the latest submission, and how many of them may start. */
    List<Integer> submitted = List.of();

    int allowed;
    int handedOver;

    ModelJob(JobId id, StagePlan stage, List<Integer> partitions, boolean stream) {
      this.id = id;
      this.stage = stage;
      this.partitions = partitions;
      this.stream = stream;
    }
  }

  final RunId id;
  final RandomPlan plan;
  final Witness witness;
  int successes;

  private final World world;
  private final ModelSubmitter submitter;
  private final String pool;
  private final Map<Integer, ModelJob> jobsByStage = new TreeMap<>();
  private final Map<Integer, Long> versions = new HashMap<>();
  private final Set<Integer> persisted = new TreeSet<>();
  private final Set<List<Integer>> updates = new HashSet<>();
  private int sessions;

  ModelRun(ModelSubmitter submitter) {
    this.world = submitter.world;
    this.submitter = submitter;
    this.id = new RunId(world.newAddress("run").name());
    this.pool = world.chance(0.5) ? null : world.any(List.of("heavy", "assured", "unlisted"));
    this.plan = new RandomPlan(world);
    this.witness = new Witness(id, submitter::send, submitter::notice);
  }

  boolean hasJobs() {
    return !jobsByStage.isEmpty();
  }

  void open() {
    send(new OpenRun(id, sessions++, pool, NO_CODE, Map.copyOf(versions)));
    send(new AddPlan(id, List.copyOf(plan.datasets.values()), List.copyOf(plan.stages.values())));
    persisted.forEach(dataset -> send(new Persist(id, dataset, StorageLevel.MEMORY_ONLY)));
    witness.testify();
    for (ModelJob job : List.copyOf(jobsByStage.values())) {
      submit(job);
      if (world.fault(world.fickle ? 0.8 : 0.2)) {
        submitter.stall(world.random.nextLong(World.SECOND, 3 * World.SECOND));
      }
    }
  }

  /** Extends the plan a little, and starts a job on it. */
  void startJob(Behaviour behaviour) {
    List<Integer> toPersist = new ArrayList<>();
    DatasetPlan root = plan.datasets.isEmpty() ? plan.grow() : plan.anyDataset();
    for (int steps = world.random.nextInt(6); steps > 0; steps--) {
      root = plan.grow();
      if (world.chance(0.25)) {
        toPersist.add(root.id());
      }
    }
    send(plan.additions(id));
    toPersist.forEach(this::togglePersist);
    do {
      startJob(root, behaviour);
    } while (world.fault(world.fickle ? 0.5 : 0.1));
  }

  private void startJob(DatasetPlan root, Behaviour behaviour) {
    StagePlan stage = plan.addStage(root, 0, behaviour);
    send(plan.additions(id));
    boolean all = world.chance(0.8);
    List<Integer> partitions =
        IntStream.range(0, root.partitions())
            .filter(p -> all || world.chance(0.5))
            .boxed()
            .toList();
    ModelJob job = new ModelJob(new JobId(id, stage.id()), stage, partitions, world.chance(0.2));
    jobsByStage.put(stage.id(), job);
    submit(job);
    progress(job);
  }

  /** Does what a program or its operator may do at any moment. */
  void meddle() {
    if (plan.datasets.isEmpty()) {
      return;
    }
    DatasetPlan dataset = plan.anyDataset();
    StageId stage = new StageId(id, plan.stages.isEmpty() ? 0 : world.any(plan.stages.keySet()));
    switch (world.random.nextInt(6)) {
      case 0 -> togglePersist(dataset.id());
      case 1 -> send(new CancelStage(0, stage, "whim", true));
      case 2 -> send(new KillStageAttempts(0, stage, "whim", false));
      case 3 -> {
        if (hasJobs()) {
          end(world.any(jobsByStage.values()), "job cancelled");
        }
      }
      default -> release(dataset);
    }
  }

  /** Checks a delivery, and returns what accepts it, or null if nobody waits for it. */
  Runnable expect(Deliver deliver) {
    if (deliver.value() == null) {
      return () ->
          deliver.updates().stream()
              .map(AccumulatorUpdate.class::cast)
              .forEach(u -> updates.add(List.of(~u.origin(), u.partition())));
    }
    ModelJob job = jobsByStage.get(deliver.stage().number());
    if (job == null) {
      return null;
    }
    int partition = deliver.partition();
    Set<Integer> arriving = job.arriving;
    check(
        !job.held.containsKey(partition) && arriving.add(partition),
        "A result was delivered twice",
        deliver);
    check(
        job.submitted.subList(0, job.allowed).contains(partition),
        "A job ran ahead of its reader",
        deliver);
    return () -> {
      if (job.arriving == arriving && jobsByStage.containsKey(job.stage.id())) {
        hold(job, partition, world.values.get(deliver.attempt()));
      }
    };
  }

  void lose(Deliver deliver) {
    ModelJob job = jobsByStage.get(deliver.stage().number());
    if (job != null) {
      job.arriving.remove(deliver.partition());
    }
  }

  void version(ShuffleVersion version) {
    versions.compute(version.shuffle().number(), (shuffle, old) -> version.version());
  }

  void rollBack(RollBack back) {
    ModelJob job = jobsByStage.get(back.job().number());
    if (job != null && job.handedOver > 0) {
      end(job, "stream failed by a rollback");
    } else if (job != null) {
      world.count("job rolled back");
      job.held.clear();
      submit(job);
    }
  }

  void failed(JobFailed failure) {
    check(!world.faultless, "A job failed with no fault", failure);
    ModelJob job = jobsByStage.get(failure.job().number());
    if (job != null) {
      String[] words = failure.message().split(" ", 3);
      end(job, "job failed: " + words[0] + " " + words[1] + "...");
    }
  }

  private void send(Message request) {
    witness.followPlan(request);
    submitter.send(request);
  }

  private void submit(ModelJob job) {
    job.arriving = new HashSet<>();
    job.submitted = job.partitions.stream().filter(p -> !job.held.containsKey(p)).toList();
    job.allowed = allowed(job);
    int[] partitions = job.submitted.stream().mapToInt(p -> p).toArray();
    send(new SubmitJob(job.id, job.stage.id(), partitions, job.allowed));
  }

  private static int allowed(ModelJob job) {
    int limit = job.stream ? job.handedOver + STREAM_WINDOW : Integer.MAX_VALUE;
    return (int) job.submitted.stream().filter(p -> job.partitions.indexOf(p) < limit).count();
  }

  private void hold(ModelJob job, int partition, Value value) {
    plan.expected(job.stage.root(), partition)
        .ifPresent(right -> check(right.hash() == value.hash(), "A result is wrong", job.id));
    job.held.put(partition, value);
    Value all = job.held.values().stream().reduce(Value::and).orElseThrow();
    for (int shuffle : all.versions().keySet()) {
      StagePlan stage = plan.stages.get(shuffle);
      for (int map = 0; map < plan.datasets.get(stage.root()).partitions(); map++) {
        check(
            Behaviour.of(stage) != Behaviour.ACCUMULATING
                || updates.contains(List.of(shuffle, map)),
            "An accumulator update was lost",
            stage);
      }
    }
    progress(job);
  }

  private void progress(ModelJob job) {
    if (job.held.size() == job.partitions.size()) {
      successes++;
      end(job, "job succeeded");
    } else if (job.stream) {
      world.within(200 * World.MS, () -> read(job));
    }
  }

  private void read(ModelJob job) {
    if (submitter.alive && jobsByStage.containsKey(job.stage.id())) {
      while (job.held.containsKey(job.partitions.get(job.handedOver))) {
        job.handedOver++;
      }
      job.allowed = allowed(job);
      send(new Allow(job.id, job.allowed));
    }
  }

  private void end(ModelJob job, String how) {
    world.count(how);
    jobsByStage.remove(job.stage.id());
    plan.stages.remove(job.stage.id());
    send(new EndJob(job.id, how, true));
    send(new Release(id, List.of(), List.of(job.stage.id())));
  }

  private void togglePersist(int dataset) {
    boolean persist = persisted.add(dataset) || !persisted.remove(dataset);
    send(new Persist(id, dataset, persist ? StorageLevel.MEMORY_ONLY : null));
  }

  private void release(DatasetPlan dataset) {
    if (!plan.isRead(dataset)) {
      plan.datasets.remove(dataset.id());
      persisted.remove(dataset.id());
      dataset.shuffles().forEach(plan.stages::remove);
      dataset.shuffles().forEach(versions::remove);
      send(new Release(id, List.of(dataset.id()), dataset.shuffles()));
    }
  }
}
