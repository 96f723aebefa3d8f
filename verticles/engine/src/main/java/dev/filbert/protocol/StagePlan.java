package dev.filbert.protocol;

/**
 * A stage: a task for each partition of {@code root}.
 *
 * @param reducers the buckets that a map stage writes; 0 for the result stage of one job
 * @param callSite the operator or action that ends it, as in "count at Report.java:12"
 * @param terminal what consumes the root's records; opaque to the scheduler
 */
public record StagePlan(int id, int root, int reducers, String callSite, byte[] terminal) {
  public boolean isMapStage() {
    return reducers > 0;
  }
}
