package dev.filbert.web.dashboard;

import static dev.filbert.web.dashboard.Page.eventually;
import static dev.filbert.web.dashboard.Programs.HTML;
import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.FilbertOptions;
import dev.filbert.web.testing.Site;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.interactions.Actions;

/**
 * Each finding of the diagnosis, for a real job that has the problem and one that does not. Tasks
 * wait at gates, and times are compared with the API's, so a busy machine changes no outcome.
 */
class DiagnosisTest {
  @RegisterExtension
  static final Dashboard DASHBOARD = new Dashboard(options("1MiB"), Ailments::register);

  private static final String AT = " at Ailments.java:";

  private final Page page = DASHBOARD.page();
  private Site site = DASHBOARD.site();

  @TempDir Path folder;

  /** The path of the stage that is shown. */
  private String shown;

  private static FilbertOptions options(String taskMemory) {
    return new FilbertOptions()
        .setMaster("local[4]")
        .set("executor.task-memory", taskMemory)
        .set("scheduler.max-task-failures", 2)
        .set("cluster.heartbeat-interval", "200ms");
  }

  @Test
  void aQuickEvenJobHasNoFinding() {
    // A busy machine can slow any job, which is then rightly not called quick.
    JsonObject run =
        eventually()
            .until(
                () -> ended(submit("keyed", "operator", "group", "records", 4000)),
                it -> it.getLong("ended") - it.getLong("started") < 100);
    show(run.getString("id"), "count");

    page.shows("#diagnosis", "Nothing stands out");
    page.go("/runs/" + run.getString("id"));
    page.shows("#hotspots", "groupByKey");
    assertThat(kinds()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 40})
  void skewIsNamedWithItsKeyAtAnyPartitionCount(int partitions) {
    JsonObject submitted =
        site.post(
                "/runs",
                JsonObject.of("program", "skewed", "args", JsonObject.of("partitions", partitions)))
            .json();
    JsonObject largest = showEnded(submitted.getString("id"), "count").getJsonObject("largest");

    int records = largest.getInteger("recordsRead");
    assertThat(records).isBetween(60_000, 85_000);
    assertThat(finding("Skew"))
        .contains(
            "Partition %d holds %d,%03d of 100,000 records (%d%%) in %d partitions."
                .formatted(
                    largest.getInteger("partition"),
                    records / 1000,
                    records % 1000,
                    Math.round(records / 1000.0),
                    partitions),
            "The key “" + HTML,
            "It took " + nanos(largest.getJsonObject("metrics").getLong("runNanos")))
        .containsPattern("…” has about (59|60)% of them all");
    assertThat(page.count("main img")).isZero();
    assertThat(page.text("[data-kind=Skew] bdi bdi")).startsWith(HTML).endsWith("…");
    String watcher = "Bearer " + submitted.getString("watchToken");
    assertThat(Site.send(site.request(shown).setHeader("Authorization", watcher)).text())
        .contains("hotKey")
        .doesNotContain("onerror");
  }

  @ParameterizedTest
  @ValueSource(strings = {"reduce", "group", "sort", "join"})
  void eitherAdviceOnASpillRemovesIt(String operator) {
    JsonObject stage = showEnded(submit("keyed", "operator", operator), "count");
    String spill = finding("Spill");
    assertThat(spill).contains("spilled " + format("bytes", sum(stage, "spilledBytes")));
    assertThat(kinds()).doesNotContain("Skew");
    int partitions = 2 * Integer.parseInt(group(spill, "into (\\d+) times as many partitions"));
    assertThat(partitions).isLessThan(100);

    stage = showEnded(submit("keyed", "operator", operator, "partitions", partitions), "count");

    assertThat(sum(stage, "spilledBytes")).isZero();
    assertThat(kinds()).doesNotContain("Spill");
    assertTheAdvisedMemoryIsEnough(spill, "operator", operator);
  }

  @ParameterizedTest
  @ValueSource(strings = {"concat", "group", "sort"})
  void onlyMemoryIsAdvisedWhereOneKeySpills(String operator) {
    showEnded(submit("keyed", "operator", operator, "hot", true), "count");

    String spill = finding("Spill");

    assertThat(spill).contains("more partitions do not divide a key").doesNotContain("Shuffle");
    assertTheAdvisedMemoryIsEnough(spill, "operator", operator, "hot", true);
  }

  private void assertTheAdvisedMemoryIsEnough(String spill, Object... args) {
    try (Site larger = Site.start(options(group(spill, "executor.task-memory to (\\w+)")))) {
      site = larger;
      Ailments.register(site.filbert());
      String run = ended(submit("keyed", args)).getString("id");
      assertThat(sum(site.get(pathOf(run, "count")).json(), "spilledBytes")).isZero();
    }
  }

  @Test
  void aTaskThatWaitsAloneIsStillRunningAndThenAStraggler() throws IOException {
    String together = submit("held", "first", 0);
    String alone = submit("held", "first", 1);
    JsonObject stage = show(alone, "count", it -> it.getInteger("measured") == 1);
    String median = nanos(metric(stage, "runNanos").getLong("median"));
    assertThat(finding("Still running"))
        .containsPattern("at partition 1 on \\S+ has run for \\d+\\.\\d s")
        .contains("the median of 1 finished task took " + median);
    show(together, "count", it -> it.getInteger("running") == 2);
    assertThat(page.count("#diagnosis")).isZero();

    open(0);

    showEnded(together, "count");
    assertThat(kinds()).doesNotContain("Straggler");
    stage = showEnded(alone, "count");
    String longest = nanos(metric(stage, "runNanos").getLong("max"));
    assertThat(finding("Straggler"))
        .contains("partition 1", longest + " for 1 record, against medians of " + median);
    assertThat(finding("Little CPU"))
        .contains(
            nanos(sum(stage, "cpuNanos")) + " of CPU in " + nanos(sum(stage, "runNanos")),
            "or for a processor on a busy machine");
  }

  @Test
  void anAttemptThatIgnoresItsKillIsStuckAndADoubleClickKillsOnlyIt() throws IOException {
    show(submit("deaf"), "count", it -> it.getInteger("running") == 1);
    try {
      page.find("[aria-label='Kill attempt at partition 0']").click();
      new Actions(page.driver()).doubleClick(page.find("dialog button.danger")).perform();

      assertThat(finding("Stuck")).contains("partition 0", "was killed, but has not stopped");
      assertThat(kinds()).containsExactly("Stuck");
      page.shows("#attempts tbody", "killed and stuck", "retry 1");
      assertThat(page.count("#attempts tbody tr")).isEqualTo(2);
      assertThat(page.count("#attempts tbody button.stop")).isOne();
    } finally {
      open(0);
    }
    page.shows("#state", "succeeded");
    assertThat(kinds()).doesNotContain("Stuck", "Retries");
  }

  @Test
  void aFailedStageOpensWithItsFailureAtTheUsersLineAndNotTheLibrarys() {
    String run = submit("failing", "failures", 2);
    JsonObject error = ended(run).getJsonObject("error");
    JsonObject cause = error.getJsonArray("causes").getJsonObject(0);
    assertThat(cause.getJsonArray("frames").getJsonObject(0).getString("class"))
        .startsWith("org.assertj.");
    assertThat(error.getJsonObject("userFrame").getString("method")).isEqualTo("check");
    String line = "Ailments.java:" + error.getJsonObject("userFrame").getInteger("line");
    assertThat(error.getString("message")).contains("(at " + line + ")");

    page.go("/runs/" + run);
    page.shows(".user-frame", line + " in Ailments.check");
    show(run, "count");

    assertThat(finding("Failed"))
        .contains("partition 1", "too early (at " + line + ")", "last of 2");
    assertThat(kinds()).startsWith("Failed").doesNotContain("Retries");
    assertThat(page.text("main > .panel:first-of-type")).startsWith("Diagnosis");

    showEnded(submit("failing", "failures", 1), "count");
    assertThat(finding("Retries"))
        .contains("1 attempt did not succeed", "partition 1", "too early");
    assertThat(kinds()).doesNotContain("Failed");
  }

  @Test
  void timeInTheCollectorIsNamed() {
    JsonObject stage = showEnded(submit("collecting"), "count");

    long share = Math.round(100.0 * sum(stage, "gcNanos") / sum(stage, "runNanos"));
    assertThat(finding("GC")).contains(Math.min(100, share) + "% of task time went to garbage");
  }

  @Test
  void tinyTasksAreNamed() {
    JsonObject stage = showEnded(submit("tiny"), "count");

    assertThat(finding("Tiny tasks"))
        .contains("5,000 tasks", "took " + nanos(metric(stage, "runNanos").getLong("median")));
  }

  @Test
  void timeBetweenJobsIsNamed() throws IOException {
    String id = submit("dawdling");
    page.go("/runs/" + id);
    finding("Between jobs");
    open(0);

    JsonObject run = ended(id);
    JsonObject job = run.getJsonArray("jobs").getJsonObject(0);
    long all = millis(run.getJsonArray("tries").getJsonObject(0));
    page.shows(
        "[data-kind='Between jobs']",
        "For %s of the program’s %s, no job was running"
            .formatted(format("duration", all - millis(job)), format("duration", all)));
  }

  @Test
  void aStageShowsItsPlanAndWhereTheOptimiserGaveUp() {
    ended(submit("tables"));

    JsonObject stage = showEnded(submit("query", "fault", "none"), "count");
    page.shows(
        "#plan",
        "reads 2 of 3 columns [id, shop]",
        ": broadcast the right side",
        "Skipped 0 files and 2 row groups");
    assertThat(kinds()).doesNotContain("Optimiser");
    assertThat(sum(stage, "recordsRead")).as("without the broadcast side").isEqualTo(4000);

    stage = showEnded(submit("query", "fault", "hash"), "count");
    page.shows("#plan", "reads 3 of 3 columns");
    assertThat(finding("Optimiser"))
        .containsPattern("filter" + AT + "\\d+ needs every column: Ailments.java:\\d+ .*Sale")
        .contains("read " + format("bytes", sum(stage, "bytesRead")));

    String run = submit("query", "fault", "clock");
    showEnded(run, "count");
    page.shows("#plan", ": by key");
    assertThat(finding("Optimiser"))
        .contains("cannot broadcast a side, because of filter" + AT, "nanoTime");
    show(run, "join", it -> it.getJsonArray("plan").size() == 2);
    assertThat(finding("Optimiser")).contains("cannot skip files or row groups", "nanoTime");
  }

  @Test
  void aPausedExecutorIsWaitedForAndALostOnesTasksCountOnce() throws Exception {
    DASHBOARD.expectErrors(".*(net::ERR_|status of 401).*");
    try (Site cluster = Site.start(new FilbertOptions().setMaster("local-cluster[2,1,256]"))) {
      site = cluster;
      Ailments.register(site.filbert());
      page.signInByLink(site);
      String run = submit("fetching");
      Path marks = folder.resolve("marks");
      eventually().until(() -> Files.exists(marks));
      String[] holder = Files.readString(marks).split(" ");
      ProcessHandle process = ProcessHandle.of(Long.parseLong(holder[0])).orElseThrow();
      assertThat(ProcessHandle.current().descendants()).contains(process);

      signal("STOP", process);
      try {
        open(0);
        // The task has waited at its gate so far. It now waits as long for its input.
        long since = site.get(pathOf(run, "count")).json().getLong("started");
        long until = 2 * System.currentTimeMillis() - since + 200;
        eventually().until(() -> System.currentTimeMillis() > until);
      } finally {
        signal("CONT", process);
      }
      JsonObject stage = show(run, "count", it -> it.getString("state").equals("succeeded"));
      long share = Math.round(100.0 * sum(stage, "fetchWaitNanos") / sum(stage, "runNanos"));
      assertThat(finding("Fetch wait")).contains(share + "% of task time went to waiting");
      JsonObject before = show(run, "groupByKey");
      assertThat(kinds()).doesNotContain("Recomputed", "Fetch wait");

      process.destroyForcibly();
      open(1);

      JsonObject progress = ended(run).getJsonObject("progress");
      assertThat(progress).isEqualTo(JsonObject.of("done", 4, "total", 4));
      stage = show(run, "groupByKey");
      assertThat(stage.getJsonObject("metrics")).isEqualTo(before.getJsonObject("metrics"));
      page.shows(
          "[data-kind=Recomputed]",
          "The output of 1 finished task was needed again",
          "Executor " + holder[1] + " was lost: ",
          "1 repeat took " + nanos(sum(stage.getJsonObject("repeats"), "runNanos")));
      page.shows("#metrics", "over 2 finished tasks", "In 1 repeat", "1,000 500");
    }
  }

  @Test
  void theTimelineIsWorkedByTouchInANarrowWindow() throws IOException {
    show(submit("held", "first", 0), "count", it -> it.getInteger("running") == 2);
    page.narrow(true);
    try {
      eventually().until(() -> (Boolean) page.script("return innerWidth === 400"));
      page.script("document.querySelector('canvas').scrollIntoView({block: 'center'})");

      touch(new int[] {150}, new int[] {150});
      page.shows(".tip", "Partition", "running");

      touch(new int[] {150, 190}, new int[] {150, 270});
      page.shows(".window", " from ");
      String zoomed = page.text(".window");

      touch(new int[] {250}, new int[] {150});
      eventually().until(() -> page.text(".window"), now -> !now.equals(zoomed));
      assertThat(page.text(".window")).startsWith(zoomed.substring(0, zoomed.indexOf(" from ")));
      assertThat(page.scrollsSideways()).isFalse();
    } finally {
      page.narrow(false);
      open(0);
    }
  }

  /** Puts fingers on the timeline's first lane, moves them across it, and lifts them. */
  private void touch(int[] from, int[] to) {
    Number top =
        (Number) page.script("return document.querySelector('canvas').getBoundingClientRect().top");
    int steps = 4;
    for (int step = 0; step <= steps + 1; step++) {
      List<Object> fingers = new ArrayList<>();
      for (int i = 0; i < from.length && step <= steps; i++) {
        int x = from[i] + (to[i] - from[i]) * step / steps;
        fingers.add(Map.of("id", i, "x", x, "y", top.intValue() + 54));
      }
      String type = step == 0 ? "touchStart" : step <= steps ? "touchMove" : "touchEnd";
      page.driver()
          .executeCdpCommand(
              "Input.dispatchTouchEvent", Map.of("type", type, "touchPoints", fingers));
    }
  }

  private static void signal(String name, ProcessHandle process) throws Exception {
    String command = "kill -" + name + " " + process.pid();
    assertThat(new ProcessBuilder("sh", "-c", command).start().waitFor()).isZero();
  }

  private String submit(String program, Object... fields) {
    JsonObject args = JsonObject.of("folder", folder.toString());
    for (int i = 0; i < fields.length; i += 2) {
      args.put((String) fields[i], fields[i + 1]);
    }
    return site.submit(program, args);
  }

  private void open(int gate) throws IOException {
    Files.createFile(folder.resolve(Integer.toString(gate)));
  }

  private JsonObject ended(String run) {
    return eventually().until(() -> site.get("/runs/" + run).json(), it -> it.containsKey("ended"));
  }

  private List<String> pathsOf(String run, String call) {
    return site.get("/runs/" + run).json().getJsonArray("stages").stream()
        .map(JsonObject.class::cast)
        .filter(stage -> stage.getString("callSite").startsWith(call + AT))
        .map(stage -> "/runs/" + run + "/stages/" + stage.getString("id"))
        .toList();
  }

  private String pathOf(String run, String call) {
    return pathsOf(run, call).get(0);
  }

  private JsonObject showEnded(String run, String call) {
    assertThat(ended(run).getMap()).doesNotContainKey("error");
    return show(run, call);
  }

  private JsonObject show(String run, String call) {
    return show(run, call, stage -> true);
  }

  /** Opens the page of a stage that ends in this call, once it is as wanted, and gives its JSON. */
  private JsonObject show(String run, String call, Predicate<JsonObject> wanted) {
    shown =
        eventually()
            .until(
                () ->
                    pathsOf(run, call).stream()
                        .filter(it -> wanted.test(site.get(it).json()))
                        .toList(),
                paths -> !paths.isEmpty())
            .get(0);
    page.go("/start");
    page.lacks("#timeline");
    page.go(shown);
    page.find("#timeline");
    return site.get(shown).json();
  }

  private String finding(String kind) {
    page.find("[data-kind='" + kind + "']");
    return page.text("[data-kind='" + kind + "']");
  }

  @SuppressWarnings("unchecked")
  private List<String> kinds() {
    return (List<String>)
        page.script(
            "return [...document.querySelectorAll('.findings li')].map(e => e.dataset.kind)");
  }

  private String nanos(long value) {
    return format("nanos", value);
  }

  private String format(String how, long value) {
    return (String)
        page.script(
            "return (await import(new URL('view/format.js',"
                + " location.href)))[arguments[0]](arguments[1])",
            how,
            value);
  }

  private static JsonObject metric(JsonObject stage, String name) {
    return stage.getJsonObject("metrics").getJsonObject(name);
  }

  private static long sum(JsonObject stage, String name) {
    return metric(stage, name).getLong("sum");
  }

  private static long millis(JsonObject span) {
    return span.getLong("ended") - span.getLong("started");
  }

  private static String group(String text, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    assertThat(found.find()).as("%s in %s", pattern, text).isTrue();
    return found.group(1);
  }
}
