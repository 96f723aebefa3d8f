package dev.filbert.host.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.JobFailedException;
import dev.filbert.host.program.ResultJson;
import dev.filbert.id.AttemptId;
import dev.filbert.id.ExecutorId;
import dev.filbert.id.RunId;
import dev.filbert.protocol.AttemptMetrics;
import dev.filbert.protocol.ToSubmitter.AttemptEnded;
import dev.filbert.protocol.ToSubmitter.AttemptStarted;
import dev.filbert.protocol.ToSubmitter.JobPlanned;
import dev.filbert.protocol.ToSubmitter.JobWaiting;
import dev.filbert.protocol.ToSubmitter.PlannedStage;
import dev.filbert.protocol.ToSubmitter.StageCompleted;
import dev.filbert.protocol.ToSubmitter.StageSubmitted;
import dev.filbert.protocol.ToSubmitter.TaskResubmitted;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.RecordComponent;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JournalTest {
  private static final RunId RUN = new RunId("r");
  private static final ExecutorId EXECUTOR = new ExecutorId("e");

  private final Journal journal = newJournal("name");

  private static Journal newJournal(String name) {
    Journal journal = new Journal(new Journal.Title("r", name, null, null, "here"), new Totals());
    journal.start();
    return journal;
  }

  @Property(tries = 300, seed = "20261231")
  void everyStartHasOneEndWhateverTheSchedulerSays(@ForAll long seed) {
    Random random = new Random(seed);
    Journal subject = newJournal("name");
    int jobs = 0;
    List<AttemptStarted> attempts = new ArrayList<>();
    for (int step = 0; step < 200; step++) {
      int job = Math.max(0, jobs - 1 - random.nextInt(3));
      int stage = random.nextInt(4);
      switch (random.nextInt(12)) {
        case 0 -> subject.jobStarted(jobs++, "site");
        case 1 ->
            subject.jobEnded(job, random.nextBoolean() ? null : new CancellationException("no"));
        case 2 ->
            subject.notice(
                new JobPlanned(
                    RUN,
                    job,
                    List.of(new PlannedStage(stage, "site", 4, List.of(), random.nextBoolean()))));
        case 3 -> subject.notice(submitted(job, stage, 4));
        case 4 ->
            subject.notice(new StageCompleted(RUN, stage, random.nextBoolean() ? null : "lost"));
        case 5, 6, 7 -> {
          attempts.add(started(stage, random.nextInt(4), step));
          subject.notice(attempts.get(attempts.size() - 1));
        }
        case 8, 9 ->
            attempts.stream()
                .skip(random.nextInt(attempts.size() + 1))
                .limit(1)
                .forEach(attempt -> subject.notice(ended(attempt, 1)));
        case 10 -> subject.notice(new TaskResubmitted(RUN, stage, random.nextInt(4), "lost"));
        default -> {
          if (random.nextInt(5) == 0) {
            subject.sessionLost("gone");
          }
          subject.tick();
        }
      }
    }
    subject.end(null);

    List<JsonObject> events = readAll(subject, 0, true);
    Set<String> open = new HashSet<>();
    for (JsonObject event : events) {
      String stage = "stage " + event.getString("stage");
      switch (event.getString("type")) {
        case "job-started" -> assertThat(open.add("job " + event.getString("job"))).isTrue();
        case "job-ended" -> assertThat(open.remove("job " + event.getString("job"))).isTrue();
        case "stage-submitted" -> assertThat(open.add(stage)).isTrue();
        case "stage-completed" -> assertThat(open.remove(stage)).isTrue();
        case "task-started" ->
            assertThat(open.contains(stage) && open.add(event.getString("attempt"))).isTrue();
        case "task-ended" -> assertThat(open.remove(event.getString("attempt"))).isTrue();
        case "stage-progress" -> {
          assertThat(open).contains(stage);
          assertThat(event.getInteger("done")).isBetween(0, 4);
        }
        default -> {}
      }
    }
    assertThat(open).isEmpty();
    assertThat(events.stream().map(event -> event.getLong("seq")).toList())
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(types(events)).startsWith("run-started").endsWith("run-ended");
  }

  @Test
  void aReaderWhoFallsBehindGetsOnlyTheLatestProgress() {
    startJob(0, 100);
    for (int task = 0; task < 60; task++) {
      runTask(0, task, 1);
      journal.tick();
    }

    List<JsonObject> events = readAll(journal, 0, false);

    assertThat(types(events))
        .containsExactly("run-started", "job-started", "stage-submitted", "stage-progress");
    assertThat(events.get(3).getInteger("done")).isEqualTo(60);
  }

  @Test
  void taskEventsGiveWayAndSaySoButTheJobsEndStays() {
    startJob(0, 20_000);
    IntStream.range(0, 20_000).forEach(task -> runTask(0, task, 1));
    journal.jobEnded(0, null);

    List<String> types = types(readAll(journal, 0, true));

    assertThat(types)
        .startsWith("run-started", "job-started", "stage-submitted", "tasks-skipped")
        .endsWith("job-ended")
        .hasSizeLessThan(20_000);
  }

  @Test
  void manyJobsLeaveBoundedStateAndExactTotals() {
    for (int job = 0; job < 50_000; job++) {
      startJob(job, 1);
      runTask(job, 0, 1);
      journal.jobEnded(job, null);
    }

    assertThat(journal.bytes()).isLessThan(10 << 20);
    assertThat(journal.report().summary().getLong("jobCount")).isEqualTo(50_000);
    assertThat(journal.report().summary().getJsonObject("progress"))
        .isEqualTo(JsonObject.of("done", 50_000, "total", 50_000));
    assertThat(types(readAll(journal, 1, false))).containsExactly("snapshot");
  }

  @Test
  void noEventOutgrowsAWebSocketFrame() {
    // A control character takes six bytes in JSON.
    String huge = "\u0001".repeat(1 << 20);
    Journal loud = newJournal(Clip.NAME.of(huge));
    for (int job = 0; job < 300; job++) {
      loud.jobStarted(job, huge);
      loud.notice(new StageSubmitted(RUN, job, job, huge, 1, new int[] {0}));
      loud.notice(new JobWaiting(RUN, job, huge));
      loud.notice(started(job, 0, job));
      loud.jobEnded(job, new IllegalStateException(huge));
    }
    loud.cancelling(huge);
    loud.end(new CancellationException(huge));

    List<JsonObject> events = readAll(loud, 0, true);
    events.addAll(readAll(loud, Journal.NO_CURSOR, true));

    assertThat(types(events)).contains("snapshot", "job-ended", "task-ended");
    assertThat(events)
        .allSatisfy(
            event ->
                assertThat(ResultJson.encode(event).getBytes(StandardCharsets.UTF_8).length)
                    .isLessThan(65_536));
  }

  @Test
  void anEndedRunGivesItsEndToEveryCursor() {
    journal.end(null);

    assertThat(types(readAll(journal, Journal.NO_CURSOR, false)))
        .containsExactly("snapshot", "run-ended");
    assertThat(types(readAll(journal, journal.seq(), false))).containsExactly("run-ended");
    assertThat(types(readAll(journal, journal.seq() + 5, false)))
        .containsExactly("snapshot", "run-ended");
  }

  @Test
  void quantilesNameTheSlowestPartition() throws Exception {
    startJob(0, 100);
    IntStream.range(0, 100).forEach(task -> runTask(0, task, task == 41 ? 9_000 : task + 1));

    JsonObject stage = journal.report().stage(0).orElseThrow().statistics(true).call();

    assertThat(stage.getJsonObject("metrics").getJsonObject("runNanos"))
        .isEqualTo(
            JsonObject.of(
                "min",
                1,
                "p25",
                25,
                "median",
                51,
                "p75",
                76,
                "p95",
                96,
                "max",
                9_000,
                "sum",
                5_050 - 42 + 9_000,
                "maxPartition",
                41));
    assertThat(stage.getJsonObject("slowest").getInteger("partition")).isEqualTo(41);
    assertThat(stage.getJsonObject("metrics").fieldNames())
        .containsExactlyElementsOf(
            Arrays.stream(AttemptMetrics.class.getRecordComponents())
                .skip(2)
                .filter(component -> component.getType() == long.class)
                .map(RecordComponent::getName)
                .toList());
  }

  @Test
  void aHugeStageKeepsBoundedAttemptsAndStillNamesItsSlowest() throws Exception {
    startJob(0, 160_000);
    IntStream.range(0, 160_000).forEach(task -> runTask(0, task, task));

    StageReport stage = journal.report().stage(0).orElseThrow();

    JsonObject last = stage.attempts(149_000, StageReport.MAX_ROWS);
    assertThat(last.getJsonArray("ended")).hasSize(1_000);
    assertThat(last.getInteger("omitted")).isEqualTo(10_000);
    assertThat(stage.statistics(true).call().getJsonObject("slowest").getInteger("partition"))
        .isEqualTo(159_999);
  }

  @Test
  void theGraphTellsSkippedStagesFromRecomputedOnes() {
    startJob(0, 2);
    runTask(0, 0, 1);
    runTask(0, 1, 1);
    journal.jobEnded(0, null);
    List<PlannedStage> reuse =
        List.of(
            new PlannedStage(0, "map", 2, List.of(), true),
            new PlannedStage(1, "count", 2, List.of(0), false));
    for (int job = 1; job <= 2; job++) {
      journal.jobStarted(job, "count");
      journal.notice(new JobPlanned(RUN, job, reuse));
    }
    journal.notice(new StageSubmitted(RUN, 2, 0, "map", 2, new int[] {1}));

    JsonObject graph = journal.report().graph(Integer.MAX_VALUE, 2);

    assertThat(graph.getJsonArray("jobs").getJsonObject(0).getJsonArray("skipped"))
        .containsExactly("0");
    assertThat(graph.getJsonArray("jobs").getJsonObject(1).getJsonArray("skipped")).isEmpty();
    assertThat(graph.getJsonArray("stages").getJsonObject(0).getMap())
        .containsEntry("recomputed", 1)
        .containsEntry("submissions", 2)
        .containsEntry("done", 1);
    assertThat(graph.getString("next")).isEqualTo("1");
  }

  @Test
  void anErrorPointsAtTheUsersFirstFrameInItsDeepestCause() {
    Exception cause = new NumberFormatException("x");
    cause.setStackTrace(
        new StackTraceElement[] {
          new StackTraceElement("java.lang.Long", "parseLong", "Long.java", 1),
          new StackTraceElement("dev.filbert.formats.Csv", "read", "Csv.java", 2),
          new StackTraceElement("com.library.Numbers", "parse", "Numbers.java", 9),
          new StackTraceElement("com.shop.Orders", "parse", "Orders.java", 41),
          new StackTraceElement("com.shop.Orders", "lambda$run$0", "Orders.java", 7),
          new StackTraceElement("dev.filbert.flow.Pump", "call", "Pump.java", 3)
        });

    JsonObject error = new ErrorReport(new JobFailedException("failed", cause)).full();

    assertThat(error.getJsonObject("userFrame").getInteger("line")).isEqualTo(41);
    assertThat(error.getJsonArray("causes").getJsonObject(0).getString("class"))
        .isEqualTo("java.lang.NumberFormatException");
  }

  @ParameterizedTest
  @CsvSource({
    "com.shop.jobs.Daily, com.shop.model.Order, true",
    "shop.jobs.Daily, shop.model.Order, true",
    "Daily, Order, true",
    "Daily, org.json.Parser, false",
    "com.shop.Daily, com.shopping.Parser, false",
    "io.github.ann.Daily, io.github.bob.Parser, false",
    "org.apache.shop.Daily, org.apache.commons.Parser, false",
    "uk.co.shop.Daily, uk.co.other.Parser, false"
  })
  void whatAFunctionCallsIsTheUsersOnlyUnderTheSameOwner(String own, String called, boolean same) {
    assertThat(userClassOf(called, own, "lambda$run$0")).isEqualTo(same ? called : own);
  }

  @Test
  void aLibrarysMethodThatWasGivenByReferenceIsNotTheUsers() {
    assertThat(userClassOf("org.json.Lexer", "org.json.Parser", "parse")).isNull();
  }

  /** The class that is blamed when Filbert calls {@code entered}, which recurses in another. */
  private static String userClassOf(String called, String entered, String method) {
    StackTraceElement[] stack = new StackTraceElement[100];
    Arrays.fill(stack, new StackTraceElement(called, "call", null, 1));
    stack[98] = new StackTraceElement(entered, method, null, 1);
    stack[99] = new StackTraceElement("dev.filbert.flow.Pump", "call", null, 1);
    Exception thrown = new Exception();
    thrown.setStackTrace(stack);
    JsonObject error = new ErrorReport(thrown).full();
    return error.getJsonObject("userFrame", new JsonObject()).getString("class");
  }

  @Test
  void aJobKeepsItsSizeWhenANewSchedulerIsGivenOnlyItsRest() throws Exception {
    startJob(0, 4);
    runTask(0, 0, 5);
    runTask(0, 1, 5);
    journal.sessionLost("the leader died");

    journal.notice(new StageSubmitted(RUN, 0, 0, "site", 2, new int[] {2, 3}));

    assertThat(journal.report().summary().getJsonObject("progress"))
        .isEqualTo(JsonObject.of("done", 2, "total", 4));
  }

  @Test
  void aTaskThatIsLostTwiceCountsOnceAndItsRepeatsApart() throws Exception {
    startJob(0, 2);
    runTask(0, 0, 5);
    for (int loss = 0; loss < 2; loss++) {
      journal.notice(new TaskResubmitted(RUN, 0, 0, "lost"));
      runTask(0, 0, 100);
    }
    runTask(0, 1, 7);

    JsonObject stage = journal.report().stage(0).orElseThrow().statistics(true).call();

    assertThat(stage.getMap()).containsEntry("measured", 2).containsEntry("recomputed", 1);
    assertThat(stage.getJsonObject("slowest").getInteger("partition")).isEqualTo(1);
    assertThat(List.of(stage, stage.getJsonObject("repeats")))
        .map(part -> part.getJsonObject("metrics").getJsonObject("runNanos").getLong("sum"))
        .containsExactly(12L, 200L);
  }

  /** Starts a job whose one stage has the job's number. */
  private void startJob(int job, int tasks) {
    journal.jobStarted(job, "site");
    journal.notice(submitted(job, job, tasks));
  }

  private void runTask(int stage, int partition, long nanos) {
    AttemptStarted started = started(stage, partition, partition);
    journal.notice(started);
    journal.notice(ended(started, nanos));
  }

  private static StageSubmitted submitted(int job, int stage, int tasks) {
    return new StageSubmitted(RUN, job, stage, "site", tasks, IntStream.range(0, tasks).toArray());
  }

  private static AttemptStarted started(int stage, int partition, long serial) {
    return new AttemptStarted(RUN, stage, partition, new AttemptId(1, serial), 0, EXECUTOR, false);
  }

  private static AttemptEnded ended(AttemptStarted attempt, long nanos) {
    AttemptMetrics metrics =
        new AttemptMetrics(
            "here", 0, 0, nanos, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, null, null, null);
    return new AttemptEnded(
        RUN, attempt.stage(), attempt.partition(), attempt.attempt(), null, metrics);
  }

  private static List<JsonObject> readAll(Journal journal, long after, boolean tasks) {
    List<JsonObject> events = new ArrayList<>();
    Page page = new Page(List.of(), after, true, false);
    while (page.more()) {
      page = journal.read(page.seq(), tasks);
      page.events().forEach(event -> events.add(event.toJson("r")));
    }
    return events;
  }

  private static List<String> types(List<JsonObject> events) {
    return events.stream().map(event -> event.getString("type")).toList();
  }
}
