package dev.filbert.id;

/** A job. Its submitter numbers a run's jobs from 0. */
public record JobId(RunId run, int number) {}
