package dev.filbert.function;

/** Receives each partition's value once, on the submitter, one at a time and off the event loop. */
@FunctionalInterface
public interface PartitionHandler<R> {
  void handle(int partition, R value) throws Exception;
}
