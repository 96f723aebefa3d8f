package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.JobId;
import dev.filbert.id.RunId;
import dev.filbert.id.StageId;
import dev.filbert.protocol.FromSubmitter;
import dev.filbert.protocol.FromSubmitter.AddPlan;
import dev.filbert.protocol.FromSubmitter.Allow;
import dev.filbert.protocol.FromSubmitter.CancelStage;
import dev.filbert.protocol.FromSubmitter.CloseRun;
import dev.filbert.protocol.FromSubmitter.Confirm;
import dev.filbert.protocol.FromSubmitter.EndJob;
import dev.filbert.protocol.FromSubmitter.KillAttempt;
import dev.filbert.protocol.FromSubmitter.KillStageAttempts;
import dev.filbert.protocol.FromSubmitter.OpenRun;
import dev.filbert.protocol.FromSubmitter.Persist;
import dev.filbert.protocol.FromSubmitter.RegisterSubmitter;
import dev.filbert.protocol.FromSubmitter.Release;
import dev.filbert.protocol.FromSubmitter.SubmitJob;
import dev.filbert.protocol.ToSubmitter;
import dev.filbert.protocol.ToSubmitter.Answer;
import dev.filbert.protocol.ToSubmitter.JobFailed;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out what a submitter asks. A request about something that has ended does nothing. */
record Requests(SchedulerState state, Address submitter) {
  void handle(FromSubmitter request) {
    if (request instanceof Confirm confirm) {
      Attempt attempt = state.unconfirmed.get(confirm.attempt());
      if (attempt != null && attempt.run.belongsTo(submitter)) {
        Reports.confirmed(attempt, confirm.lost());
      }
    } else if (request instanceof FromSubmitter.Witnessed witnessed) {
      state.launches.release(witnessed.attempt());
    } else if (request instanceof FromSubmitter.Suspect suspect) {
      Stage stage = stage(suspect.stage());
      if (stage != null) {
        Recovery.inheritSuspicion(stage, suspect.partition());
      }
    } else if (request instanceof OpenRun open) {
      if (run(open.run()) == null) {
        ScheduledRun.open(state, submitter, open);
      }
    } else if (request instanceof AddPlan plan) {
      ScheduledRun run = run(plan.run());
      if (run != null) {
        run.graph.extend(plan);
      }
    } else if (request instanceof SubmitJob submit) {
      ScheduledRun run = run(submit.job().run());
      if (run != null) {
        state.failover.planArrived(run);
        Job.submit(run, submit);
      } else {
        reply(new JobFailed(submit.job(), "The job's run is closed.", null, false));
      }
    } else if (request instanceof Allow allow) {
      Job job = job(allow.job());
      if (job != null) {
        job.result.allow(allow.allowed());
      }
    } else if (request instanceof EndJob end) {
      Job job = job(end.job());
      if (job != null) {
        job.end(end.reason(), end.interrupt());
      }
    } else if (request instanceof Release release) {
      ScheduledRun run = run(release.run());
      if (run != null) {
        run.graph.release(release);
      }
    } else if (request instanceof Persist persist) {
      ScheduledRun run = run(persist.run());
      if (run != null) {
        run.cache.persist(persist.dataset(), persist.level());
      }
    } else if (request instanceof FromSubmitter.FindShared find) {
      ScheduledRun run = run(find.run());
      if (run != null) {
        state.shared.find(run, find);
      }
    } else if (request instanceof FromSubmitter.BuiltShared built) {
      ScheduledRun run = run(built.run());
      if (run != null) {
        state.shared.built(run, built);
      }
    } else if (request instanceof FromSubmitter.ListShared list) {
      reply(new ToSubmitter.SharedList(list.request(), state.shared.list(list.dropping())));
    } else if (request instanceof CloseRun close) {
      ScheduledRun run = run(close.run());
      if (run != null) {
        run.close("its run was closed");
      }
    } else if (request instanceof KillAttempt kill) {
      ScheduledRun run = run(kill.run());
      reply(new Answer(kill.request(), run != null && killOne(run, kill)));
    } else if (request instanceof KillStageAttempts kill) {
      Stage stage = stage(kill.stage());
      reply(new Answer(kill.request(), stage != null && killAll(stage, kill)));
    } else if (request instanceof CancelStage cancel) {
      Stage stage = stage(cancel.stage());
      reply(new Answer(cancel.request(), stage != null && cancel(stage, cancel)));
    } else if (!(request instanceof RegisterSubmitter)) {
      throw new IllegalArgumentException("Unknown request: " + request.getClass());
    }
  }

  private static boolean killOne(ScheduledRun run, KillAttempt kill) {
    return run.jobs.values().stream()
        .flatMap(job -> job.stages.stream().flatMap(Requests::liveAttempts))
        .filter(attempt -> attempt.id.toString().equals(kill.attempt()))
        .findFirst()
        .map(attempt -> killAndRetry(List.of(attempt), kill.reason(), kill.interrupt()))
        .orElse(false);
  }

  private static boolean killAll(Stage stage, KillStageAttempts kill) {
    return killAndRetry(liveAttempts(stage).toList(), kill.reason(), kill.interrupt())
        || stage.queue != null;
  }

  private static boolean killAndRetry(List<Attempt> attempts, String reason, boolean interrupt) {
    for (Attempt attempt : attempts) {
      attempt.kill(reason, interrupt);
      attempt.retry();
    }
    return !attempts.isEmpty();
  }

  private static Stream<Attempt> liveAttempts(Stage stage) {
    return stage.tasks.stream().flatMap(task -> task.attempts.stream()).filter(Attempt::isLive);
  }

  private static boolean cancel(Stage stage, CancelStage cancel) {
    List<Job> jobs = List.copyOf(stage.jobs);
    for (Job job : jobs) {
      String message = "The job's " + stage + " was cancelled: " + cancel.reason();
      stage.run.send(new JobFailed(job.id, message, null, true));
      job.end(cancel.reason(), cancel.interrupt());
    }
    return !jobs.isEmpty();
  }

  private void reply(ToSubmitter message) {
    state.turn.send(submitter, message);
  }

  private @Nullable ScheduledRun run(RunId id) {
    ScheduledRun run = state.runs.get(id);
    return run != null && run.belongsTo(submitter) ? run : null;
  }

  private @Nullable Job job(JobId id) {
    ScheduledRun run = run(id.run());
    return run == null ? null : run.jobs.get(id.number());
  }

  private @Nullable Stage stage(StageId id) {
    ScheduledRun run = run(id.run());
    return run == null ? null : run.graph.stages.get(id.number());
  }
}
