package dev.filbert.scheduler;

import static dev.filbert.scheduler.World.check;

import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.id.Epoch;
import dev.filbert.id.StageId;
import dev.filbert.protocol.FromExecutor.DiskChecked;
import dev.filbert.protocol.FromExecutor.Draining;
import dev.filbert.protocol.FromExecutor.Ended;
import dev.filbert.protocol.FromExecutor.Heartbeat;
import dev.filbert.protocol.FromExecutor.Leaving;
import dev.filbert.protocol.FromExecutor.RegisterExecutor;
import dev.filbert.protocol.FromExecutor.Running;
import dev.filbert.protocol.FromSubmitter.Confirm;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.Outcome.FetchFailed;
import dev.filbert.protocol.Outcome.Threw;
import dev.filbert.protocol.ToExecutor.DropOutput;
import dev.filbert.protocol.ToExecutor.Kill;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToExecutor.Recall;
import dev.filbert.protocol.ToSubmitter.ClusterState;
import dev.filbert.protocol.ToSubmitter.ExecutorState;
import dev.filbert.protocol.ToSubmitter.Exposed;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.protocol.ToSubmitter.StageSubmitted;
import dev.filbert.protocol.ToSubmitter.TaskResubmitted;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.scheduler.Turn.Event;
import dev.filbert.shuffle.MapStatus;
import dev.filbert.transport.Message;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps its own books on one scheduler's events, and checks each effect against them. */
final class Auditor {
  private static final Pattern TASK_FAILED =
      Pattern.compile("^The task for partition (\\d+) of stage (\\d+)", Pattern.MULTILINE);

  private record TaskId(StageId stage, int partition) {
    static TaskId of(Launch launch) {
      return new TaskId(launch.stage(), launch.partition());
    }
  }

  private static final class Account {
    final int cores;
    final Map<AttemptId, Launch> open = new LinkedHashMap<>();
    final Set<AttemptId> killed = new HashSet<>();
    boolean draining;
    boolean everStuck;
    boolean diskFault;
    boolean resting;

    /** Whether attempts may hold its cores that it has not been sent yet. */
    boolean exposed;

    /** The tasks that have had any failure here. */
    final Set<TaskId> failed = new HashSet<>();

    Account(int cores) {
      this.cores = cores;
    }

    boolean surelyHasCores() {
      return !draining && !everStuck;
    }
  }

  private record Throw(Account where, long when) {}

  private final World world;
  private final SchedulerSettings settings;
  private final Map<Address, Account> accounts = new LinkedHashMap<>();
  private final Map<AttemptId, TaskId> launched = new HashMap<>();
  private final Map<TaskId, Integer> faults = new HashMap<>();
  private final Set<TaskId> started = new HashSet<>();
  private final Set<StageId> provenBrief = new HashSet<>();
  private final Set<Epoch> readable = new HashSet<>();
  private final Set<StageId> setBack = new HashSet<>();
  private final Set<AttemptId> published = new HashSet<>();
  private final Set<AttemptId> dropped = new HashSet<>();
  private final Map<TaskId, Throw> latestThrows = new HashMap<>();
  private final Set<AttemptId> exposed = new HashSet<>();
  private List<ExecutorState> announced = List.of();
  private boolean reportIsStale;
  private AttemptId onlyLoss;

  /** That costs rounds, so a stage's first fetch failure may then come before its last. */
  private boolean shuffleChanged;

  Auditor(World world, SchedulerSettings settings) {
    this.world = world;
    this.settings = settings;
  }

  void before(Event event) {
    reportIsStale = false;
    onlyLoss = null;
    if (event instanceof Event.Received received) {
      received(received.peer(), received.message());
    } else if (event instanceof Event.PeerLost lost) {
      lose(lost.peer());
    } else if (event instanceof Event.Published write && write.failure() == null) {
      readable.add(write.epoch());
    }
  }

  void after(Effect effect) {
    if (effect instanceof Effect.Send send) {
      sent(send.peer(), send.message());
    } else if (effect instanceof Effect.Unpublish entry) {
      readable.remove(entry.epoch());
    } else if (effect instanceof Effect.Publish entry) {
      for (MapStatus status : entry.statuses()) {
        check(accounts.containsKey(status.server()), "A lost output was published", entry);
        published.add(status.writer());
      }
    } else if (effect instanceof Effect.Warn warning) {
      check(!world.faultless, "A good run logged a warning", warning);
      shuffleChanged |= warning.text().contains("discards derived work");
    }
  }

  void turnEnded() {
    List<ExecutorState> able =
        announced.stream()
            .filter(it -> !it.draining() && it.stuckCores() < it.info().cores())
            .toList();
    check(
        able.isEmpty() || able.stream().anyMatch(it -> it.resting() == null),
        "The last usable executor rests",
        able);
    announced = List.of();
  }

  private void received(Address peer, Message message) {
    Account account = accounts.get(peer);
    if (message instanceof RegisterExecutor registration) {
      accounts.put(peer, new Account(registration.executor().cores()));
      registration.outputs().forEach(output -> dropped.remove(output.status().writer()));
    } else if (message instanceof Confirm confirm && confirm.lost() != null) {
      faults.merge(launched.get(confirm.attempt()), 1, Integer::sum);
      accounts.values().forEach(any -> any.failed.add(launched.get(confirm.attempt())));
    } else if (account == null) {
      return;
    } else if (message instanceof Ended ended) {
      Launch launch = account.open.remove(ended.attempt());
      if (launch != null
          && ended.outcome() instanceof FetchFailed fetch
          && setBack.add(launch.stage())
          && !shuffleChanged
          && !fetch.unreachable()) {
        onlyLoss = fetch.writer();
      }
      reportIsStale =
          ended.outcome() instanceof FetchFailed fetch && dropped.contains(fetch.writer());
      if (launch != null && ended.outcome() instanceof Outcome.Failure) {
        account.failed.add(TaskId.of(launch));
      }
      if (launch != null && ended.outcome() instanceof Threw) {
        if (!account.killed.contains(launch.attempt()) && !settings.speculation().enabled()) {
          latestThrows.put(TaskId.of(launch), new Throw(account, world.now()));
        }
        faults.merge(TaskId.of(launch), 1, Integer::sum);
      } else if (launch != null && ended.metrics().runNanos() <= 2_000_000) {
        provenBrief.add(launch.stage());
      }
    } else if (message instanceof Running running && world.faultless) {
      TaskId task = launched.get(running.attempt());
      check(started.add(task), "A task ran twice with no fault", task);
    } else if (message instanceof Heartbeat heartbeat) {
      account.everStuck |= heartbeat.stuckCores() > 0;
    } else if (message instanceof DiskChecked disk) {
      account.diskFault = disk.fault() != null;
    } else if (message instanceof Draining) {
      account.draining = true;
    } else if (message instanceof Leaving leaving) {
      account.draining = leaving.orderly();
      lose(peer);
    }
  }

  private void lose(Address peer) {
    Account account = accounts.remove(peer);
    if (account != null && !account.draining) {
      account.open.values().forEach(launch -> faults.merge(TaskId.of(launch), 1, Integer::sum));
    }
  }

  private void sent(Address peer, Message message) {
    if (message instanceof Launch launch) {
      launched(accounts.get(peer), launch);
    } else if (message instanceof Exposed held) {
      exposed.add(held.attempt());
      accounts.forEach(
          (executor, account) -> {
            if (executor.name().equals(held.executor().value())) {
              account.exposed = true;
              placed(account, new TaskId(new StageId(held.run(), held.stage()), held.partition()));
            }
          });
    } else if (message instanceof StageSubmitted stage) {
      // Its tasks may have been abandoned meanwhile, which clears their record.
      latestThrows
          .keySet()
          .removeIf(task -> task.stage.equals(new StageId(stage.run(), stage.stage())));
    } else if (message instanceof TaskResubmitted task) {
      latestThrows.remove(new TaskId(new StageId(task.run(), task.stage()), task.partition()));
    } else if (message instanceof Kill kill) {
      check(accounts.get(peer).killed.add(kill.attempt()), "An attempt was killed twice", kill);
    } else if (message instanceof DropOutput drop) {
      check(!reportIsStale, "A report about a replaced output evicted another", drop);
      check(
          onlyLoss == null
              || onlyLoss.equals(drop.attempt())
              || !published.contains(drop.attempt()),
          "A readable output was dropped with an unreadable one",
          drop);
      dropped.add(drop.attempt());
    } else if (message instanceof Recall) {
      world.count("launch recalled");
    } else if (message instanceof ClusterState state) {
      check(state.executors().size() == accounts.size(), "Executors are miscounted", state);
      announced = state.executors();
      for (ExecutorState executor : state.executors()) {
        Account account = accounts.get(executor.info().blockServer());
        int busy = Math.min(account.cores, account.open.size());
        check(
            account.everStuck || account.exposed || executor.running() == busy,
            "A core has leaked",
            executor);
        if (executor.resting() != null && !account.resting) {
          world.count(account.diskFault ? "rested for its disk" : "rested for its failures");
        }
        account.resting = executor.resting() != null;
      }
    } else if (message instanceof JobFailed failed) {
      Matcher task = TASK_FAILED.matcher(failed.message());
      if (task.find()) {
        StageId stage = new StageId(failed.job().run(), Integer.parseInt(task.group(2)));
        int count = faults.getOrDefault(new TaskId(stage, Integer.parseInt(task.group(1))), 0);
        check(count >= settings.maxTaskFailures(), "A job failed before its time", failed);
      }
    }
  }

  /** Checks the choice of an executor, and of the moment. */
  private void placed(Account account, TaskId task) {
    check(
        !account.diskFault
            || accounts.values().stream().noneMatch(it -> it.surelyHasCores() && !it.diskFault),
        "An executor with a bad disk was given work",
        task);
    check(
        !account.resting || account.open.isEmpty(),
        "A resting executor got more than a trial",
        task);
    Throw latest = latestThrows.remove(task);
    if (latest != null) {
      long waited = (world.now() - latest.when) * 1000;
      check(waited >= settings.retryDelay().toNanos() * 3 / 4, "A retry did not pause", task);
      check(
          latest.where != account
              || accounts.values().stream()
                  .noneMatch(it -> it.surelyHasCores() && !it.resting && !it.failed.contains(task)),
          "A retry ran where it had failed, and need not have",
          task);
    }
  }

  private void launched(Account account, Launch launch) {
    TaskId task = TaskId.of(launch);
    check(account != null && !account.draining, "A departing executor was given work", launch);
    check(launched.put(launch.attempt(), task) == null, "An attempt's id was reused", launch);
    check(
        readable.containsAll(launch.inputs().epochs().values()),
        "A launch names an epoch that the tracker does not have",
        launch);
    boolean wasHeld = exposed.remove(launch.attempt());
    if (!wasHeld) {
      placed(account, task);
    }
    int limit = account.cores * (wasHeld || provenBrief.contains(launch.stage()) ? 33 : 1);
    check(account.open.size() < limit, "A core is double-booked", launch);
    int rivals = 0;
    for (Account other : accounts.values()) {
      for (Launch rival : other.open.values()) {
        if (TaskId.of(rival).equals(task) && !other.killed.contains(rival.attempt())) {
          check(other != account, "A copy runs beside its original", launch);
          rivals++;
        }
      }
    }
    check(rivals <= (settings.speculation().enabled() ? 1 : 0), "A task runs twice", launch);
    if (rivals > 0) {
      world.count("speculative copy");
    }
    account.open.put(launch.attempt(), launch);
  }
}
