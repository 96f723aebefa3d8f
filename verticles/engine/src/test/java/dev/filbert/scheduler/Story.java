package dev.filbert.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.config.Settings;
import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.RunId;
import dev.filbert.protocol.AccumulatorUpdate;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.protocol.ExecutorMetrics;
import dev.filbert.protocol.FromExecutor;
import dev.filbert.protocol.FromExecutor.CacheChanged;
import dev.filbert.protocol.FromExecutor.Ended;
import dev.filbert.protocol.FromExecutor.Heartbeat;
import dev.filbert.protocol.FromExecutor.HeldOutput;
import dev.filbert.protocol.FromExecutor.RegisterExecutor;
import dev.filbert.protocol.FromExecutor.Running;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.protocol.FromSubmitter.Confirm;
import dev.filbert.protocol.FromSubmitter.OpenRun;
import dev.filbert.protocol.FromSubmitter.RegisterSubmitter;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.Outcome.FetchFailed;
import dev.filbert.protocol.Outcome.MapOutput;
import dev.filbert.protocol.Outcome.ResultValue;
import dev.filbert.protocol.Outcome.Threw;
import dev.filbert.protocol.ToExecutor.Launch;
import dev.filbert.protocol.ToExecutor.Ping;
import dev.filbert.protocol.ToSubmitter.Deliver;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.scheduler.Turn.Event;
import dev.filbert.shuffle.MapStatus;
import dev.filbert.storage.Blob;
import dev.filbert.storage.BlockId;
import dev.filbert.storage.CachedPartition;
import dev.filbert.transport.Message;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * A scheduler's core with scripted peers. A task is named "stage.partition", and a launch
 * "executor:stage.partition". Unless a test takes over, attempts start when they are launched,
 * pings are answered, values are confirmed, tracker writes succeed, and retries do not pause.
 */
final class Story {
  static final Address SUBMITTER = address("submitter");
  static final Duration LONG = Duration.ofSeconds(1);

  /** A launch that has not been reported as ended. */
  record Open(String executor, Launch launch) {
    String task() {
      return launch.stage().number() + "." + launch.partition();
    }

    @Override
    public String toString() {
      return executor + ":" + task();
    }
  }

  final Scheduler core;
  final List<Effect> effects = new ArrayList<>();
  final List<Open> open = new ArrayList<>();
  boolean autoStart = true;
  boolean autoAnswer = true;
  boolean autoConfirm = true;
  boolean autoPublish = true;

  private final List<String> unseenLaunches = new ArrayList<>();
  private final Deque<Event> pending = new ArrayDeque<>();
  private long now;

  /** Takes settings as keys and values in turn. */
  Story(Object... settings) {
    this(settings, 1, false);
  }

  private Story(Object[] overrides, long term, boolean local) {
    Settings settings = Settings.of(new JsonObject()).with("scheduler.retry-delay", "0ms");
    for (int i = 0; i < overrides.length; i += 2) {
      settings = settings.with((String) overrides[i], overrides[i + 1]);
    }
    core = new Scheduler(term, "leader", SchedulerSettings.of(settings, local));
    request(new RegisterSubmitter(address("submitter-blocks")));
  }

  static Story ofTerm(long term) {
    return new Story(new Object[0], term, false);
  }

  static Story local(Object... settings) {
    return new Story(settings, 1, true);
  }

  static Address address(String name) {
    // "a@leader" is on the scheduler's node, and "a@submitter" on the submitter's.
    return new Address(name.substring(name.indexOf('@') + 1), "host", name);
  }

  static ExecutorInfo info(String name, String host, int cores) {
    return new ExecutorInfo(new ExecutorId(name), host, cores, address(name + "-blocks"));
  }

  /** Registers executors, each on a host of its own. */
  Story executors(int cores, String... names) {
    for (String name : names) {
      executor(name, "host-" + name, cores);
    }
    return this;
  }

  void executor(String name, String host, int cores) {
    report(name, new RegisterExecutor(info(name, host, cores), List.of(), List.of(), List.of()));
  }

  /** Registers an executor of two cores that brings outputs from an earlier session. */
  void rejoin(String name, List<HeldOutput> outputs, List<CachedPartition> cached) {
    report(name, new RegisterExecutor(info(name, "host-" + name, 2), List.of(), outputs, cached));
  }

  StoryRun run() {
    return run("run", null, 0);
  }

  /** Opens a run whose stages are numbered from {@code firstStage}, so that tasks' names differ. */
  StoryRun run(String name, String pool, int firstStage) {
    StoryRun run = new StoryRun(this, new RunId(name), firstStage);
    request(new OpenRun(run.id, 0, pool, StoryRun.CODE, Map.of()));
    return run;
  }

  void request(FromSubmitter message) {
    handle(new Event.Received(SUBMITTER, message));
  }

  void report(String executor, FromExecutor message) {
    handle(new Event.Received(address(executor), message));
  }

  void lose(String executor) {
    open.removeIf(attempt -> attempt.executor.equals(executor));
    handle(new Event.PeerLost(address(executor), "its node left"));
  }

  void heartbeat(String executor, int stuckCores) {
    report(executor, new Heartbeat(List.of(), stuckCores, ExecutorMetrics.NONE));
  }

  /** Lets time pass, with ticks for as long as the core asks for them. */
  void pass(long millis) {
    for (long left = millis; left > 0; left -= Scheduler.TICK.toMillis()) {
      now += Math.min(left, Scheduler.TICK.toMillis()) * 1_000_000;
      if (core.isBusy()) {
        handle(new Event.Tick());
      }
    }
  }

  /** The launches since the last call. */
  List<String> launched() {
    List<String> launches = List.copyOf(unseenLaunches);
    unseenLaunches.clear();
    return launches;
  }

  /** The oldest open launch of a task, which may be named with its executor. */
  Open attempt(String name) {
    return open.stream()
        .filter(attempt -> attempt.task().equals(name) || attempt.toString().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError(name + " is not among " + open));
  }

  AttemptId id(String name) {
    return attempt(name).launch.attempt();
  }

  Open end(String name, Outcome outcome) {
    return end(attempt(name), outcome, LONG);
  }

  Open end(Open attempt, Outcome outcome, Duration time) {
    open.remove(attempt);
    AttemptMetrics metrics =
        new AttemptMetrics(
            "host", 0, 0, time.toNanos(), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, null, null, null);
    report(attempt.executor, new Ended(attempt.launch.attempt(), outcome, metrics));
    return attempt;
  }

  void fail(String name) {
    end(name, threw("java.io.IOException: no luck", false));
  }

  static Threw threw(String summary, boolean permanent) {
    return new Threw("Type", summary, summary + "\n\tat User.java:7", null, permanent);
  }

  /** Ends result tasks well. */
  void finish(String... names) {
    for (String name : names) {
      finish(name, LONG);
    }
  }

  void finish(String name, Duration time) {
    end(attempt(name), new ResultValue(new Blob.Inline(List.of()), List.of()), time);
  }

  Open finishStored(String name) {
    Blob value = new Blob.Stored(new BlockId(new RunId("run"), name), address("writer"), 1, 1);
    return end(name, new ResultValue(value, List.of()));
  }

  /** Ends map tasks well. */
  void write(String... names) {
    for (String name : names) {
      write(name, 0);
    }
  }

  /** Ends a map task well, and returns what its executor would then hold. */
  HeldOutput write(String name, long checksum, AccumulatorUpdate... updates) {
    Open attempt = attempt(name);
    Launch launch = attempt.launch;
    MapStatus status =
        new MapStatus(launch.attempt(), address(attempt.executor), new byte[1], 0, checksum, 0);
    end(attempt, new MapOutput(status, List.of(updates)), LONG);
    return new HeldOutput(
        launch.stage(), launch.partition(), launch.inputs().basis(), status, List.of(updates));
  }

  void failFetch(String name, HeldOutput output) {
    failFetch(name, output, false);
  }

  void failFetch(String name, HeldOutput output, boolean unreachable) {
    end(
        name,
        new FetchFailed(
            output.stage().number(),
            output.partition(),
            output.status().writer(),
            "corrupt",
            unreachable));
  }

  /** Has an open attempt cache its partition of a dataset. */
  CachedPartition cache(String name, int dataset) {
    Open attempt = attempt(name);
    Launch launch = attempt.launch;
    long basis = launch.inputs().persisted().get(dataset).basis();
    CachedPartition cached =
        new CachedPartition(launch.stage().run(), dataset, launch.partition(), basis);
    report(attempt.executor, new CacheChanged(cached, true));
    return cached;
  }

  /** The effects and sent messages of one type, so far. */
  <T> List<T> all(Class<T> type) {
    return effects.stream()
        .map(effect -> effect instanceof Effect.Send send ? send.message() : effect)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  <T> T last(Class<T> type) {
    List<T> all = all(type);
    assertThat(all).as(type.getSimpleName()).isNotEmpty();
    return all.get(all.size() - 1);
  }

  List<Message> sentTo(String peer) {
    return effects.stream()
        .filter(effect -> effect instanceof Effect.Send send && send.peer().name().equals(peer))
        .map(effect -> ((Effect.Send) effect).message())
        .toList();
  }

  /** Forgets the effects so far, so that a test sees only what follows. */
  void mark() {
    effects.clear();
    unseenLaunches.clear();
  }

  void handle(Event event) {
    pending.add(event);
    while (!pending.isEmpty()) {
      core.handle(pending.remove(), now).forEach(this::perform);
    }
  }

  private void perform(Effect effect) {
    effects.add(effect);
    if (effect instanceof Effect.Publish entry && autoPublish) {
      pending.add(new Event.Published(entry.shuffle(), entry.epoch(), null));
    } else if (effect instanceof Effect.Send send && send.message() instanceof Launch launch) {
      Open attempt = new Open(send.peer().name(), launch);
      open.add(attempt);
      unseenLaunches.add(attempt.toString());
      if (autoStart) {
        pending.add(new Event.Received(send.peer(), new Running(launch.attempt())));
      }
    } else if (effect instanceof Effect.Send send && send.message() instanceof Ping && autoAnswer) {
      pending.add(
          new Event.Received(send.peer(), new Heartbeat(List.of(), 0, ExecutorMetrics.NONE)));
    } else if (effect instanceof Effect.Send send && send.message() instanceof Deliver value) {
      if (autoConfirm) {
        pending.add(new Event.Received(SUBMITTER, new Confirm(value.attempt(), null)));
      }
    }
  }
}
