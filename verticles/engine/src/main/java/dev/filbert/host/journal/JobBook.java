package dev.filbert.host.journal;

import dev.filbert.id.AttemptId;
import dev.filbert.protocol.Outcome;
import dev.filbert.protocol.ToSubmitter;
import dev.filbert.protocol.ToSubmitter.AttemptEnded;
import dev.filbert.protocol.ToSubmitter.AttemptProgressed;
import dev.filbert.protocol.ToSubmitter.AttemptStarted;
import dev.filbert.protocol.ToSubmitter.JobPlanned;
import dev.filbert.protocol.ToSubmitter.JobWaiting;
import dev.filbert.protocol.ToSubmitter.PlannedStage;
import dev.filbert.protocol.ToSubmitter.StageCompleted;
import dev.filbert.protocol.ToSubmitter.StageSubmitted;
import dev.filbert.protocol.ToSubmitter.TaskResubmitted;
import dev.filbert.submitter.PlanNote;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows a run's jobs, stages and attempts, and writes their events. Whatever order notices come
 * in, and whichever never come, every start gets one end, and nothing starts after its job's end.
 */
final class JobBook {
  private static final int MAX_ENDED_JOBS = 1_000;
  private static final int MAX_STAGES = 10_000;
  private static final int MAX_ATTEMPTS = 150_000;

  final Map<Integer, JobEntry> jobs = new LinkedHashMap<>();
  final Map<Integer, StageEntry> stages = new LinkedHashMap<>();
  long jobCount;
  int keptAttempts;

  /** The progress of stages that are no longer kept. */
  long forgottenDone;

  long forgottenTotal;

  private final EventLog log;
  private final Totals totals;
  private final Deque<JobEntry> endedJobs = new ArrayDeque<>();
  private final Deque<StageEntry> withAttempts = new ArrayDeque<>();
  private final Set<StageEntry> progressed = new LinkedHashSet<>();

  /** Of stages that no job has yet. */
  private final Map<Integer, List<PlanNote>> plans = new HashMap<>();

  /** Each notice from another node has its own copy of an executor's id; attempts share one. */
  private final Map<String, String> executorIds = new HashMap<>();

  JobBook(EventLog log, Totals totals) {
    this.log = log;
    this.totals = totals;
  }

  void jobStarted(int id, String callSite, long now) {
    JobEntry job = new JobEntry(id, callSite, now);
    jobs.put(id, job);
    jobCount++;
    log.add(new Happening.JobStarted(id, job.callSite), now);
  }

  void stagePlanned(int stage, List<PlanNote> notes) {
    if (!notes.isEmpty() && plans.size() < MAX_STAGES) {
      plans.put(stage, notes);
    }
  }

  void jobEnded(int id, @Nullable Throwable failure, long now) {
    JobEntry job = runningJob(id);
    if (job == null) {
      return;
    }
    job.end(failure, now);
    for (StageEntry stage : job.stages) {
      if (--stage.runningJobs == 0) {
        if (!stage.running.isEmpty()) {
          endAttempts(
              stage,
              new Outcome.Killed(failure == null ? "Its job has ended." : job.errorMessage),
              now);
        }
        close(stage, failure == null ? null : job.errorMessage, now);
      }
    }
    totals.jobEnded(job.state);
    log.add(new Happening.JobEnded(id, job.state, job.errorClass, job.errorMessage), now);
    endedJobs.add(job);
    while (endedJobs.size() > MAX_ENDED_JOBS
        || (stages.size() > MAX_STAGES && endedJobs.size() > 1)) {
      forget(endedJobs.remove());
    }
  }

  void endAllJobs(Throwable reason, long now) {
    for (JobEntry job : List.copyOf(jobs.values())) {
      jobEnded(job.id, reason, now);
    }
  }

  boolean hasRunningJobs() {
    return jobs.size() > endedJobs.size();
  }

  void sessionLost(String reason, long now) {
    for (StageEntry stage : stages.values()) {
      endAttempts(stage, new Outcome.ExecutorLost(reason), now);
      close(stage, reason, now);
    }
  }

  void notice(ToSubmitter.RunNotice notice, long now) {
    if (notice instanceof AttemptStarted started) {
      attemptStarted(started, now);
    } else if (notice instanceof AttemptEnded ended) {
      StageEntry stage = stages.get(ended.stage());
      AttemptEntry attempt = stage == null ? null : stage.running.remove(ended.attempt());
      if (stage != null && attempt != null) {
        attempt.metrics = ended.metrics();
        end(stage, attempt, ended.failure(), now);
      }
    } else if (notice instanceof AttemptProgressed heartbeat) {
      StageEntry stage = stages.get(heartbeat.stage());
      AttemptEntry attempt =
          stage == null ? null : stage.running.get(heartbeat.progress().attempt());
      if (attempt != null) {
        attempt.progressed(heartbeat.progress());
      }
    } else if (notice instanceof JobPlanned planned) {
      jobPlanned(planned);
    } else if (notice instanceof StageSubmitted submitted) {
      stageSubmitted(submitted, now);
    } else if (notice instanceof StageCompleted completed) {
      StageEntry stage = stages.get(completed.stage());
      if (stage != null) {
        close(stage, completed.failure(), now);
      }
    } else if (notice instanceof TaskResubmitted again) {
      taskResubmitted(again, now);
    } else if (notice instanceof JobWaiting waiting) {
      jobWaiting(waiting, now);
    }
  }

  void gettingResult(int stageId, int partition, AttemptId attempt, long now) {
    StageEntry stage = stages.get(stageId);
    if (stage != null && stage.runningJobs > 0) {
      log.addTask(
          new Happening.TaskNote(
              "task-getting-result", stage.job, stageId, partition, attempt, null),
          now);
    }
  }

  /** Writes one event for each stage that has moved since the last call. */
  void writeProgress(long now) {
    for (StageEntry stage : progressed) {
      writeProgress(stage, now);
    }
    progressed.clear();
  }

  private void jobPlanned(JobPlanned planned) {
    JobEntry job = runningJob(planned.job());
    if (job == null) {
      return;
    }
    // Only a plan that is sent again, after a failover, can repeat a stage.
    Set<StageEntry> known = job.stages.isEmpty() ? Set.of() : new HashSet<>(job.stages);
    for (PlannedStage plan : planned.stages()) {
      StageEntry stage = stage(job, plan.stage(), plan.callSite(), plan.tasks());
      stage.parents = plan.parents();
      if (!plan.skipped() && !stage.isOpen()) {
        stage.state = StageEntry.PENDING;
      }
      if (!known.contains(stage)) {
        job.skipped.set(job.stages.size(), plan.skipped());
        attach(job, stage);
      }
    }
  }

  private void stageSubmitted(StageSubmitted submitted, long now) {
    JobEntry job = runningJob(submitted.job());
    StageEntry stage = stages.get(submitted.stage());
    if (job != null) {
      stage = stage(job, submitted.stage(), submitted.callSite(), submitted.tasks());
      int place = job.stages.indexOf(stage);
      if (place < 0) {
        attach(job, stage);
      } else {
        job.skipped.clear(place);
      }
      stage.job = job.id;
    }
    if (stage != null && stage.runningJobs > 0) {
      close(stage, "It was submitted again.", now);
      // A new scheduler is given only the missing part of a job.
      stage.tasks = Math.max(stage.tasks, submitted.tasks());
      stage.expect(submitted.missing());
      open(stage, now);
    }
  }

  private void attemptStarted(AttemptStarted started, long now) {
    StageEntry stage = stages.get(started.stage());
    if (stage == null || stage.runningJobs == 0 || stage.running.containsKey(started.attempt())) {
      return;
    }
    if (!stage.isOpen()) {
      // Its first job ended before the plan of a second, which keeps it running, had arrived.
      open(stage, now);
    }
    String executor = started.executor().value();
    String shared = executorIds.putIfAbsent(executor, executor);
    AttemptEntry attempt =
        new AttemptEntry(started, stage.job, shared == null ? executor : shared, now);
    stage.running.put(attempt.id, attempt);
    log.addTask(new Happening.TaskStarted(attempt), now);
    moved(stage);
  }

  private void taskResubmitted(TaskResubmitted again, long now) {
    StageEntry stage = stages.get(again.stage());
    if (stage != null && stage.runningJobs > 0) {
      stage.redo(again.partition());
      String reason = Clip.REASON.of(again.reason());
      log.addTask(
          new Happening.TaskNote(
              "task-resubmitted", stage.job, stage.id, again.partition(), null, reason),
          now);
      moved(stage);
    }
  }

  private void jobWaiting(JobWaiting waiting, long now) {
    JobEntry job = runningJob(waiting.job());
    String reason = Clip.REASON.ofNullable(waiting.reason());
    if (job != null && !Objects.equals(job.waiting, reason)) {
      job.waiting = reason;
      JsonFields fields =
          new JsonFields().put("job", Integer.toString(job.id)).put("reason", reason);
      log.add(new Happening.Prepared("job-waiting", fields.json()), now);
    }
  }

  private @Nullable JobEntry runningJob(int id) {
    JobEntry job = jobs.get(id);
    return job == null || job.state.hasEnded() ? null : job;
  }

  private StageEntry stage(JobEntry job, int id, String callSite, int tasks) {
    StageEntry stage = stages.get(id);
    if (stage == null) {
      stage =
          new StageEntry(
              id, callSite, tasks, Objects.requireNonNullElse(plans.remove(id), List.of()));
      stage.job = job.id;
      stages.put(id, stage);
    }
    return stage;
  }

  private static void attach(JobEntry job, StageEntry stage) {
    job.stages.add(stage);
    stage.runningJobs++;
    stage.keptJobs++;
  }

  private void open(StageEntry stage, long now) {
    stage.open(now);
    log.add(
        new Happening.StageBegan(
            stage.job, stage.id, stage.callSite, stage.done(), stage.tasks, stage.submissions),
        now);
  }

  private void close(StageEntry stage, @Nullable String failure, long now) {
    if (stage.isOpen()) {
      stage.close(failure, now);
      progressed.remove(stage);
      writeProgress(stage, now);
      log.add(new Happening.StageEnded(stage.job, stage.id, stage.state, stage.failure), now);
    }
  }

  private void moved(StageEntry stage) {
    if (!stage.progressed && stage.isOpen()) {
      stage.progressed = true;
      progressed.add(stage);
    }
  }

  private void writeProgress(StageEntry stage, long now) {
    stage.progressed = false;
    log.addProgress(
        new Happening.StageProgress(
            stage.job, stage.id, stage.done(), stage.running.size(), stage.failed, stage.tasks),
        now);
  }

  private void endAttempts(StageEntry stage, Outcome.Failure why, long now) {
    for (AttemptEntry attempt : stage.running.values()) {
      end(stage, attempt, why, now);
    }
    stage.running.clear();
  }

  private void end(
      StageEntry stage, AttemptEntry attempt, Outcome.@Nullable Failure failure, long now) {
    attempt.end(failure, now);
    totals.attemptEnded(attempt);
    while (keptAttempts >= MAX_ATTEMPTS && !withAttempts.element().isOpen()) {
      keptAttempts -= withAttempts.remove().forgetAttempts();
    }
    if (stage.account(attempt, keptAttempts < MAX_ATTEMPTS)) {
      keptAttempts++;
      if (stage.ended.size() == 1) {
        withAttempts.add(stage);
      }
    }
    log.addTask(new Happening.TaskEnded(attempt), now);
    moved(stage);
  }

  private void forget(JobEntry job) {
    jobs.remove(job.id);
    for (StageEntry stage : job.stages) {
      if (--stage.keptJobs == 0) {
        stages.remove(stage.id);
        if (!stage.ended.isEmpty()) {
          withAttempts.remove(stage);
          keptAttempts -= stage.ended.size();
        }
        if (stage.counts()) {
          forgottenDone += stage.done();
          forgottenTotal += stage.tasks;
        }
      }
    }
  }
}
