package dev.filbert.benchmarks;

/** A program that several engines run. */
public enum Workload {
  COLD,
  TINY,
  TINY_REDUCE,
  TASKS,
  WORDCOUNT,
  REDUCE,
  SORT,
  JOIN,
  PAGERANK,
  COLLECT
}
