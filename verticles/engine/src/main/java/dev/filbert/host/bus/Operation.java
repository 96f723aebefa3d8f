package dev.filbert.host.bus;

/** The public addresses. Each takes and gives a JSON object. */
public enum Operation {
  SUBMIT("filbert.runs.submit"),
  LIST("filbert.runs.list"),
  GET("filbert.runs.get"),
  RESULT("filbert.runs.result"),
  CANCEL("filbert.runs.cancel"),
  KILL("filbert.runs.kill"),
  RETRY("filbert.runs.retry"),
  JOBS("filbert.runs.jobs"),
  STAGE("filbert.runs.stage"),
  ATTEMPTS("filbert.runs.attempts"),
  EVENTS("filbert.runs.events"),
  LOGS("filbert.runs.logs"),
  PROGRAMS("filbert.programs.list"),
  EXECUTORS("filbert.executors.list"),
  SHARED("filbert.shared.list"),
  DROP_SHARED("filbert.shared.drop"),
  STATS("filbert.stats");

  private final String address;

  Operation(String address) {
    this.address = address;
  }

  public String address() {
    return address;
  }

  /** Where a run's events are published. */
  public static String eventsOf(String run) {
    return "filbert.events." + run;
  }
}
