package dev.filbert.scheduler;

import static dev.filbert.scheduler.World.check;

import dev.filbert.id.AttemptId;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.protocol.FromSubmitter.CloseRun;
import dev.filbert.protocol.FromSubmitter.Confirm;
import dev.filbert.protocol.FromSubmitter.KillAttempt;
import dev.filbert.protocol.FromSubmitter.RegisterSubmitter;
import dev.filbert.protocol.ToSubmitter.AttemptEnded;
import dev.filbert.protocol.ToSubmitter.AttemptStarted;
import dev.filbert.protocol.ToSubmitter.Deliver;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import dev.filbert.protocol.ToSubmitter.RollBack;
import dev.filbert.protocol.ToSubmitter.RunNotice;
import dev.filbert.protocol.ToSubmitter.ShuffleVersion;
import dev.filbert.protocol.ToSubmitter.StageCompleted;
import dev.filbert.protocol.ToSubmitter.StageSubmitted;
import dev.filbert.storage.Blob;
import dev.filbert.transport.Message;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** A submitter as the protocol describes it. It checks that notices come in pairs. */
final class ModelSubmitter extends ModelClient {
  final Map<RunId, ModelRun> runs = new LinkedHashMap<>();
  final Set<AttemptId> openAttempts = new LinkedHashSet<>();
  private final Map<AttemptId, RunId> attemptRuns = new HashMap<>();
  private final Set<StageId> openStages = new HashSet<>();
  private int session;

  ModelSubmitter(World world) {
    super(world, "submitter");
  }

  void openRun() {
    ModelRun run = new ModelRun(this);
    runs.put(run.id, run);
    if (isConnected()) {
      run.open();
    } else {
      // A session with a dead scheduler still counts as one.
      reconnect();
    }
  }

  void closeRun(ModelRun run) {
    runs.remove(run.id);
    send(new CloseRun(run.id));
    openAttempts.removeIf(attempt -> attemptRuns.get(attempt).equals(run.id));
    openStages.removeIf(stage -> stage.run().equals(run.id));
  }

  boolean hasJobs() {
    for (ModelRun run : runs.values()) {
      if (run.hasJobs()) {
        return true;
      }
    }
    return false;
  }

  void killAnAttempt() {
    if (!openAttempts.isEmpty()) {
      AttemptId attempt = world.any(openAttempts);
      send(new KillAttempt(0, attemptRuns.get(attempt), attempt.toString(), "whim", true));
    }
  }

  /** Learns from the cluster's membership, a little later, that the leader's node has gone. */
  void hearOfDeath(ModelScheduler leader, ExecutorId executor) {
    world.within(
        500 * World.MS,
        () -> {
          if (follows(leader)) {
            reconnect();
          }
          for (ModelRun run : List.copyOf(runs.values())) {
            for (JobFailed verdict : run.witness.executorLost(executor)) {
              world.count("convicted by the submitter");
              run.failed(verdict);
            }
          }
        });
  }

  void checkAllEnded() {
    check(openAttempts.isEmpty(), "An attempt started and never ended", openAttempts);
    check(openStages.isEmpty(), "A stage started and never ended", openStages);
  }

  @Override
  void connected() {
    send(new RegisterSubmitter(address));
    runs.values().forEach(ModelRun::open);
  }

  @Override
  void disconnected() {
    session++;
    runs.values().forEach(run -> run.witness.sessionLost());
    openAttempts.clear();
    openStages.clear();
  }

  @Override
  void receive(Message message) {
    if (message instanceof Deliver deliver) {
      take(deliver);
    } else if (message instanceof ShuffleVersion version) {
      inRun(version.shuffle().run(), run -> run.version(version));
    } else if (message instanceof RollBack back) {
      inRun(back.job().run(), run -> run.rollBack(back));
    } else if (message instanceof JobFailed failed) {
      inRun(failed.job().run(), run -> run.failed(failed));
    } else if (message instanceof RunNotice notice) {
      inRun(notice.run(), run -> run.witness.notice(notice));
    }
  }

  void notice(RunNotice notice) {
    boolean paired = true;
    if (notice instanceof AttemptStarted started) {
      attemptRuns.put(started.attempt(), started.run());
      paired = openAttempts.add(started.attempt());
    } else if (notice instanceof AttemptEnded ended) {
      paired = openAttempts.remove(ended.attempt());
    } else if (notice instanceof StageSubmitted stage) {
      paired = openStages.add(new StageId(stage.run(), stage.stage()));
    } else if (notice instanceof StageCompleted stage) {
      paired = openStages.remove(new StageId(stage.run(), stage.stage()));
    }
    check(paired, "Starts and ends do not alternate", notice);
  }

  private void take(Deliver deliver) {
    ModelRun run = runs.get(deliver.stage().run());
    Runnable accept = run == null ? null : run.expect(deliver);
    int sessionThen = session;
    Runnable answer =
        () -> {
          if (!alive || session != sessionThen) {
            return;
          }
          boolean lost = accept != null && !fetch(deliver);
          send(new Confirm(deliver.attempt(), lost ? "gone" : null));
          if (lost) {
            world.count("result lost");
            run.lose(deliver);
          } else if (accept != null) {
            accept.run();
          }
        };
    world.after(deliver.value() instanceof Blob.Inline ? 0 : world.random.nextLong(30_000), answer);
  }

  private boolean fetch(Deliver deliver) {
    if (!(deliver.value() instanceof Blob.Stored stored)) {
      return true;
    }
    ModelExecutor writer = world.executorAt(stored.writer());
    ModelExecutor.RunData data = writer == null ? null : writer.runs.get(stored.block().run());
    return data != null && !world.fault(0.05) && data.storedResults.remove(deliver.attempt());
  }

  private void inRun(RunId id, Consumer<ModelRun> action) {
    if (runs.containsKey(id)) {
      action.accept(runs.get(id));
    }
  }
}
