package dev.filbert.submitter;

/**
 * What watchers are told of one step of a stage. It holds no value that a function captured, since
 * that may be an argument of the run.
 *
 * @param gaveUp whether the text says what the optimiser could not spare the stage, and why
 */
public record PlanNote(String callSite, String text, boolean gaveUp) {}
