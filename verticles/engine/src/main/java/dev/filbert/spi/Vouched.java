package dev.filbert.spi;

/**
 * A class of the engine's that the optimiser need not follow. Its methods may look at all that they
 * are given, but a task that calls them again gets the same.
 */
public interface Vouched {}
