package dev.filbert.host.journal;

import dev.filbert.id.AttemptId;
import io.vertx.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** What an event says: its type and its own fields. */
sealed interface Happening {
  void describe(JsonFields event);

  /** Anything rare enough to be built as JSON at once. */
  record Prepared(String type, JsonObject fields) implements Happening {
    @Override
    public void describe(JsonFields event) {
      event.put("type", type).json().mergeIn(fields.copy());
    }
  }

  record RunStarted(String name) implements Happening {
    @Override
    public void describe(JsonFields event) {
      event.put("type", "run-started").put("name", name);
    }
  }

  record RunEnded(RunState state, @Nullable ErrorReport error) implements Happening {
    @Override
    public void describe(JsonFields event) {
      event
          .put("type", "run-ended")
          .put("state", state.label())
          .put("error", error == null ? null : error.brief());
    }
  }

  record JobStarted(int job, String callSite) implements Happening {
    @Override
    public void describe(JsonFields event) {
      event.put("type", "job-started").put("job", Integer.toString(job)).put("callSite", callSite);
    }
  }

  record JobEnded(int job, RunState state, @Nullable String errorClass, String message)
      implements Happening {
    @Override
    public void describe(JsonFields event) {
      event
          .put("type", "job-ended")
          .put("job", Integer.toString(job))
          .put("state", state.label())
          .put("error", errorClass == null ? null : ErrorReport.brief(errorClass, message));
    }
  }

  record StageBegan(int job, int stage, String callSite, int done, int total, int submission)
      implements Happening {
    @Override
    public void describe(JsonFields event) {
      ofStage(event, "stage-submitted", job, stage)
          .put("callSite", callSite)
          .put("done", done)
          .put("total", total)
          .put("submission", submission);
    }
  }

  record StageProgress(int job, int stage, int done, int running, int failed, int total)
      implements Happening {
    @Override
    public void describe(JsonFields event) {
      ofStage(event, "stage-progress", job, stage)
          .put("done", done)
          .put("running", running)
          .put("failed", failed)
          .put("total", total);
    }
  }

  record StageEnded(int job, int stage, String state, @Nullable String failure)
      implements Happening {
    @Override
    public void describe(JsonFields event) {
      ofStage(event, "stage-completed", job, stage).put("state", state).put("failure", failure);
    }
  }

  record TaskStarted(AttemptEntry attempt) implements Happening {
    @Override
    public void describe(JsonFields event) {
      attempt.describe(event.put("type", "task-started"));
    }
  }

  record TaskEnded(AttemptEntry attempt) implements Happening {
    @Override
    public void describe(JsonFields event) {
      attempt
          .describe(event.put("type", "task-ended"))
          .put("state", attempt.state)
          .put("reason", attempt.reason)
          .put("repeat", attempt.repeat ? true : null)
          .put("metrics", Metric.json(attempt.metrics));
    }
  }

  record TaskNote(
      String type,
      int job,
      int stage,
      int partition,
      @Nullable AttemptId attempt,
      @Nullable String reason)
      implements Happening {
    @Override
    public void describe(JsonFields event) {
      ofStage(event, type, job, stage)
          .put("partition", partition)
          .put("attempt", attempt == null ? null : attempt.toString())
          .put("reason", reason);
    }
  }

  private static JsonFields ofStage(JsonFields event, String type, int job, int stage) {
    return event
        .put("type", type)
        .put("job", Integer.toString(job))
        .put("stage", Integer.toString(stage));
  }
}
