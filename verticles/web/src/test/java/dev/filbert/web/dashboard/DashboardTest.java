package dev.filbert.web.dashboard;

import static dev.filbert.web.dashboard.Programs.HTML;
import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.FilbertOptions;
import dev.filbert.web.FilbertRoutes;
import dev.filbert.web.testing.Site;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/** The dashboard in Chromium, against a real engine. Every test also demands a clean console. */
class DashboardTest {
  private static final FilbertOptions OPTIONS =
      new FilbertOptions().setMaster("local[2]").set("executor.task-memory", "256KiB");

  @RegisterExtension static final Dashboard DASHBOARD = new Dashboard(OPTIONS, Programs::register);

  private final Site site = DASHBOARD.site();
  private final Page page = DASHBOARD.page();

  @TempDir Path gates;

  @Test
  void theTokenIsExchangedForACookieThatScriptsCannotRead() {
    DASHBOARD.expectErrors(".*status of 401.*");
    page.find("#masthead button").click();
    page.find("input[name=token]").sendKeys("wrong", Keys.ENTER);
    page.shows("[role=alert]", "not this server’s token");

    page.find("input[name=token]").clear();
    page.find("input[name=token]").sendKeys(site.token(), Keys.ENTER);

    page.shows("#masthead", "1 executor");
    assertThat(page.script("return document.cookie")).isEqualTo("");
    assertThat(page.script("return localStorage.length + sessionStorage.length")).isEqualTo(0L);
  }

  @Test
  void aOneTimeLinkOpensItsRunOnce() {
    DASHBOARD.expectErrors(".*status of 401.*");
    String run = submit(site, "gated");
    String code = site.post("/session/codes", "").json().getString("code");
    String link = site.url("/#code=" + code + "&run=" + run);
    page.find("#masthead button").click();
    page.find("input[name=token]");

    page.load(link);
    page.shows("h1", "gated");
    assertThat(page.driver().getCurrentUrl()).isEqualTo(site.url("/#/runs/" + run));

    page.find("#masthead button").click();
    page.find("input[name=token]");
    page.load(link);
    page.shows("[role=alert]", "has been used");
  }

  @Test
  void aFormStartsAProgramAndItsResultKeepsEveryDigit() {
    page.go("/start/powers");
    page.find("[name='arg:base']").sendKeys("many", Keys.ENTER);
    page.shows("[role=alert]", "base must be a whole number");

    page.find("[name='arg:base']").clear();
    page.find("[name='arg:exponents']").sendKeys("[0, 1]");
    page.find("[name='arg:negate']").sendKeys("true");
    page.find("[name='arg:label']").sendKeys(HTML);
    page.find("[name='arg:base']").sendKeys("9007199254740993", Keys.ENTER);

    page.shows("#result", HTML + "0 -1 ", HTML + "1 -9007199254740993");
  }

  @Test
  void progressArrivesWithoutTakingFocusOrSelectionUntilTheRunIsCancelled() throws IOException {
    page.go("/start/gated");
    page.find("textarea").sendKeys(JsonObject.of("gates", gates.toString()).encode());
    page.find("button.primary").click();
    page.shows(".stage", "count", "Programs.java:", "0 / 4");
    page.script("document.querySelector('.stage').focus()");
    page.script("getSelection().selectAllChildren(document.querySelector('h1'))");

    open(0, 1, 2);

    page.shows(".stage", "3 / 4");
    page.shows(".facts", "3 / 4");
    assertThat(page.focused()).isEqualTo(page.find(".stage"));
    assertThat(page.script("return getSelection().toString().trim()")).isEqualTo("gated");

    page.stop("Cancel run", "seen enough");
    page.shows("#state", "cancelled");
    page.shows(".notice", "seen enough");
  }

  @Test
  void aJobOrAStageCanBeCancelled() {
    page.go("/runs/" + submit(site, "gated"));
    page.stop("Cancel job 0", "not this job");
    page.shows("#jobs", "cancelled", "not this job");

    page.go("/runs/" + submit(site, "gated"));
    page.find(".stage.running").click();
    page.stop("Cancel stage", "not this stage");
    page.shows(".notice", "Stopped", "not this stage");
  }

  @Test
  void aStageGoesOnAfterAllItsAttemptsAreKilled() throws IOException {
    page.go("/runs/" + submit(site, "gated"));
    page.find(".stage.running").click();
    page.find("[aria-label='Kill attempt at partition 0']");

    page.stop("Kill running attempts", "all stuck");

    page.find("#attempts .tabs button:nth-child(2)").click();
    page.shows("#attempts tbody", "Partition 0", "killed", "all stuck");
    open(0, 1, 2, 3);
    page.shows("#state", "succeeded");
  }

  @Test
  void anAttemptIsFoundAndKilledByKeyboardAlone() throws IOException {
    String link = "a[href='#/runs/" + submit(site, "gated") + "']";
    page.load(site.url("/"));
    page.tabTo(link);
    page.press(Keys.ENTER);
    page.tabTo(".stage.running");
    page.press(Keys.ENTER);
    page.tabTo("canvas");
    page.press("+");
    page.shows(".window", " from ");

    page.tabTo("[aria-label='Kill attempt at partition 0']");
    page.press(Keys.ENTER);
    page.press("stuck", Keys.ENTER);
    page.lacks("dialog");
    page.tabTo("#attempts .tabs button:nth-child(2)");
    page.press(Keys.SPACE);
    page.shows("#attempts tbody", "Partition 0", "killed", "stuck");

    open(0, 1, 2, 3);
    page.shows("#state", "succeeded");
    page.press(Keys.TAB, Keys.SPACE);
    page.shows("#attempts tbody", "Partition 0 ", "retry 1");
  }

  @Test
  void aFailedRunOpensOnItsCauseAndHtmlStaysText() {
    page.go("/runs/" + submit(site, HTML));

    page.shows("#failure .cause", "IllegalStateException " + HTML);
    assertThat(page.text("main > .panel:first-of-type")).startsWith("Why it failed");
    assertThat(page.text(".user-frame")).matches("Programs.java:\\d+ in Programs.*refuse.*");
    page.shows("h1", HTML);
    page.find("#failure summary").click();
    page.shows(".trace", "library frames", "Programs.refuse(");
    assertThat(page.count("main img")).isZero();

    page.find("#failure a").click();
    page.shows("#attempts tbody", HTML);
    page.go("/runs?state=failed");
    page.shows("a.name", HTML);
    assertThat(page.count("main img")).isZero();
  }

  @Test
  void aRunShowsItsFindingsAndAReusedStageIsSkipped() {
    page.go("/runs/" + submit(site, "skewed"));
    page.shows("#state", "succeeded");
    page.shows("#hotspots", "Skew", "of 200,000 records");

    page.find("#jobs tbody tr:first-child button").click();
    page.shows(".stage.skipped", "groupBy", "skipped");

    page.find("#jobs tbody tr:last-child button").click();
    page.find(".stage:last-child").click();
    page.find("#metrics");
    assertThat(page.count("#metrics tbody tr"))
        .isEqualTo(site.get(page.path()).json().getJsonObject("metrics").size());
  }

  @Test
  void theRoundsOfALoopCountAsOneAndOlderJobsAreAPageAway() {
    page.go("/runs/" + submit(site, "looping"));
    page.shows("#state", "succeeded");
    page.shows("#jobs header", "100 of 120");
    page.shows("#hotspots ol", "in 100 stages");

    page.find("#jobs header button").click();

    page.shows("#jobs header", "20 of 120", "Latest");
    assertThat(page.text("#jobs tbody tr:last-child")).startsWith("0 count");
  }

  @Test
  void aStageOfAHundredThousandTasksIsDrawnWithAPageOfElements() {
    page.go("/runs/" + submit(site, "many"));
    page.find(".stage").click();

    page.shows("#metrics", "100,000 finished tasks");
    page.shows("#timeline", "100,000 attempts");
    assertThat(page.count("*")).isLessThan(1000);
    page.find("#attempts .tabs button:last-child").click();
    page.find("#attempts tbody button").click();
    page.shows(".window", " from ");
  }

  @Test
  void aLostConnectionIsAnnouncedAndThePageCatchesUp() throws IOException {
    DASHBOARD.expectErrors(".*(net::ERR_|WebSocket connection|status of 401).*");
    page.go("/runs/" + submit(site, "gated"));
    page.shows(".stage", "0 / 4");

    page.offline(true);
    try {
      page.shows("#connection", "Connection lost");
      open(0);
    } finally {
      page.offline(false);
    }
    page.lacks("#connection p");
    page.shows(".stage", "1 / 4");

    // A restarted server has forgotten the session, and signing in leads back to the run.
    site.stopWeb();
    try {
      page.shows("#connection", "Connection lost");
      open(1);
    } finally {
      site.startWeb();
    }
    page.find("input[name=token]").sendKeys(site.token(), Keys.ENTER);
    page.shows(".stage", "2 / 4");
    open(2, 3);
    page.shows("#result", "4");
  }

  @Test
  void aKilledExecutorAppearsAsLostAndItsWorkAsRecomputed() throws IOException {
    DASHBOARD.expectErrors(".*(net::ERR_|status of 401).*");
    try (Site cluster = Site.start(new FilbertOptions().setMaster("local-cluster[1,1,256]"))) {
      page.signInByLink(cluster);
      page.shows("main", "No runs yet");
      Programs.register(cluster.filbert());
      ProcessHandle process = Programs.executorProcess(cluster.filbert());
      String run = submit(cluster, "recomputing");
      page.go("/runs/" + run);
      page.shows(".stage.succeeded", "4 / 4");
      page.go("/executors");
      page.shows("#lost", "None lost");
      page.shows("#pools tbody", run);
      String executor = page.text("#live .name");

      process.destroyForcibly();

      page.shows("#lost tbody", executor);
      assertThat(page.text("#lost td.prose")).isNotBlank();
      open(0);
      page.go("/runs/" + run);
      page.shows(".stage.recomputed", "4 recomputed");
      page.shows(".notice", "1 executor left during this run", executor);
    }
  }

  @Test
  void itWorksUnderAMountPrefixInANarrowWindow() {
    DASHBOARD.expectErrors(".*net::ERR_.*");
    Vertx vertx = site.filbert().vertx();
    Router application = Router.router(vertx);
    application.route("/ops/filbert/*").subRouter(FilbertRoutes.create(vertx, OPTIONS));
    HttpServer server =
        vertx.createHttpServer().requestHandler(application).listen(0, "127.0.0.1").await();
    String run = submit(site, "gated");
    page.narrow(true);
    try {
      page.load("http://127.0.0.1:" + server.actualPort() + "/ops/filbert/#/runs/" + run);
      page.find(".stage.running");
      assertThat(page.text("#masthead")).doesNotContain("Sign out");
      assertThat(page.scrollsSideways()).isFalse();
      page.find(".stage.running").click();
      page.find("#attempts");
      assertThat(page.scrollsSideways()).isFalse();
    } finally {
      page.narrow(false);
      server.close().await();
    }
  }

  @Test
  void anUnknownRunOrPageSaysSo() {
    DASHBOARD.expectErrors(".*status of 404.*");
    page.go("/runs/nothing");
    page.shows("main", "Cannot show this run", "nothing");
    page.go("/runs/%E0%A4%A");
    page.shows("main", "no such page");
  }

  /** Each script checks one module in the browser, and gives what it found wrong. */
  @ParameterizedTest
  @ValueSource(strings = {"diagnosis", "dom", "graph-layout", "timeline"})
  void aModuleKeepsItsPromises(String module) throws IOException {
    assertThat(page.check(module)).isEmpty();
  }

  private String submit(Site where, String program) {
    return where.submit(program, JsonObject.of("gates", gates.toString()));
  }

  private void open(int... numbers) throws IOException {
    for (int gate : numbers) {
      Files.createFile(gates.resolve(Integer.toString(gate)));
    }
  }
}
