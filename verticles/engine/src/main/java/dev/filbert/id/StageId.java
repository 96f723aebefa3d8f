package dev.filbert.id;

/** A stage, and the shuffle that it writes, if any. Its submitter numbers a run's stages from 0. */
public record StageId(RunId run, int number) {}
