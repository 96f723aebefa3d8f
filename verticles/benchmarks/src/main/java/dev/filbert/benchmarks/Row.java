package dev.filbert.benchmarks;

import java.util.Locale;

/** A workload on a master, with its goal: Spark's time over Filbert's. */
enum Row {
  COLD(Workload.COLD, Row.LOCAL, 6),
  TINY(Workload.TINY, Row.LOCAL, 20),
  TINY_REDUCE(Workload.TINY_REDUCE, Row.LOCAL, 20),
  TASKS(Workload.TASKS, Row.LOCAL, 30),
  WORDCOUNT(Workload.WORDCOUNT, Row.LOCAL, 2.5),
  REDUCE(Workload.REDUCE, Row.LOCAL, 15),
  SORT(Workload.SORT, Row.LOCAL, 5),
  JOIN(Workload.JOIN, Row.LOCAL, 10),
  PAGERANK(Workload.PAGERANK, Row.LOCAL, 12),
  COLLECT(Workload.COLLECT, Row.LOCAL, 2),
  CLUSTER_COLD(Workload.COLD, Row.CLUSTER, 2.5),
  CLUSTER_TINY(Workload.TINY, Row.CLUSTER, 8),
  CLUSTER_TASKS(Workload.TASKS, Row.CLUSTER, 15),
  CLUSTER_REDUCE(Workload.REDUCE, Row.CLUSTER, 8);

  static final String LOCAL = "local[2]";
  static final String CLUSTER = "local-cluster[2,1,1024]";

  /** Spark's peak memory over Filbert's, in the row {@link #COLD}. */
  static final double COLD_MEMORY_GOAL = 3;

  final Workload workload;
  final String master;
  final double goal;

  Row(Workload workload, String master, double goal) {
    this.workload = workload;
    this.master = master;
    this.goal = goal;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
