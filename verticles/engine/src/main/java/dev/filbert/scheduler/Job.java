package dev.filbert.scheduler;

import dev.filbert.id.JobId;
import java.util.LinkedHashSet;
import java.util.Set;

/** A job that its submitter has not ended. */
final class Job {
  final JobId id;
  final Stage result;

  /** Its place among the jobs of all runs. */
  final long arrival;

  /** The unfinished stages that it needs. */
  Set<Stage> stages = new LinkedHashSet<>();

  /** Whether the submitter may hold some of its values, which a changed shuffle would void. */
  boolean hasValues;

  long starvedSince = Turn.NEVER;
  boolean starvationAnnounced;

  Job(JobId id, Stage result, long arrival) {
    this.id = id;
    this.result = result;
    this.arrival = arrival;
  }
}
