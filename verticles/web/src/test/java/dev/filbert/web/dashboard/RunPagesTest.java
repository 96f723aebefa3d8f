package dev.filbert.web.dashboard;

import static dev.filbert.web.dashboard.Page.eventually;
import static dev.filbert.web.dashboard.Programs.HTML;
import static dev.filbert.web.dashboard.RunPrograms.CAUSE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import dev.filbert.executor.ExecutorVerticle;
import dev.filbert.log.Capture;
import dev.filbert.result.ResultGetterVerticle;
import dev.filbert.scheduler.SchedulerVerticle;
import dev.filbert.web.WebVerticle;
import dev.filbert.web.testing.Site;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** What the list, a run's page, the form and the executors' page show, and what they can do. */
class RunPagesTest {
  @RegisterExtension
  static final Dashboard DASHBOARD =
      new Dashboard(
          new FilbertOptions().setMaster("local[2]").set("runs.max-concurrent", 1),
          RunPrograms::register);

  private static final PrintStream OUT = System.out;
  private static final PrintStream ERR = System.err;
  private static final String LOGIN =
      """
      {"pin":"s3cret","url":"jdbc:x://db?password=hunter2","id":9007199254740993,"top":0,\
      "dry":true,"note":"","limits":{"10":1.0,"2":1180591620717411303424}}\
      """;

  private final Site site = DASHBOARD.site();
  private final Page page = DASHBOARD.page();

  @TempDir Path folder;

  @BeforeAll
  static void keepLogsAsANodeDoes() {
    Capture.install();
  }

  @AfterAll
  static void giveTheStreamsBack() {
    System.setOut(OUT);
    System.setErr(ERR);
  }

  @Test
  void aResultKeepsItsDigitsAndItsOrderOnThePageAndInTheDownload() {
    String run = show("numbers");

    page.shows(
        "#result pre",
        """
        { "10": 0.12345678901234567890123, "2": 1180591620717411303424, \
        "1": [ 1.50, 2.0, 1.0E-7, "7 \\"8\\" \\\\" ] }\
        """);
    assertThat(page.text("#result header")).doesNotContain("CSV");
    assertThat("{\"result\":" + download("first", run + ".json").strip() + "}")
        .isEqualTo(site.get("/runs/" + run + "/result").text());
  }

  @Test
  void aTableIsDownloadedAsCsvWhoseTextStaysText() {
    String run = show("rows");

    page.shows("#result tbody", "=1+1 -1234567890123456789.10 null");
    assertThat(download("last", run + ".csv"))
        .isEqualTo(
            """
            \uFEFF"name","amount","extra"
            "'=1+1",-1234567890123456789.10,
            "Zoë, ""Z""
            B",1,"{""1"":true}"
            """);
  }

  @Test
  void aRunShowsItsArgumentsAndLogAndIsStartedAgainOnlyWithItsRealSecrets() {
    String first = site.submit("login", new JsonObject(LOGIN));
    page.go("/runs/" + first);
    page.shows("#arguments", "pin ***", "password=***", "9007199254740993");
    page.shows("#arguments", "{\"10\":1.0,\"2\":1180591620717411303424}");
    page.shows("#log", "out [program] Signing in with ***" + HTML);
    assertThat(page.driver().getPageSource()).doesNotContain("s3cret", "hunter2");

    page.find(".actions a").click();
    assertThat(field("pin").getDomProperty("value")).isEmpty();
    assertThat(field("pin").getDomProperty("required")).isEqualTo("true");
    assertThat(field("id").getDomAttribute("placeholder")).isEqualTo("9223372036854775807");
    field("pin").sendKeys("s3cret", Keys.ENTER);
    page.shows("[role=alert]", "url has *** in place of a secret");
    field("url").sendKeys(Keys.END, Keys.BACK_SPACE.toString().repeat(3), "hunter2", Keys.ENTER);

    page.shows("#result pre", "true");
    assertThat(page.text(".facts")).doesNotContain(first);
    assertThat(site.get(page.path()).json().getJsonObject("args").encode())
        .isEqualTo(LOGIN.replaceAll("s3cret|hunter2", "***"));
  }

  @Test
  void theFormRefusesANumberThatDoesNotFit() {
    DASHBOARD.expectErrors(".*status of 400.*");
    page.go("/start/login");
    field("url").sendKeys("here");
    field("top").sendKeys("4294967298", Keys.ENTER);

    page.shows("[role=alert]", "'top' must be a whole number from 0 to 2147483647");
  }

  @Test
  void aFormThatIsSentAgainAfterALostReplyMakesOneRun() {
    int before = runsOf("powers");
    page.go("/start/powers");
    page.script(
        """
        const send = fetch;
        window.toLose = 2;
        window.fetch = async (url, request) => {
          const reply = await send(url, request);
          if (request.method === 'POST' && window.toLose-- > 0) throw new TypeError('lost');
          return reply;
        };
        """);

    field("base").sendKeys("2", Keys.ENTER);
    page.shows("[role=alert]", "does not answer");
    field("base").sendKeys("3", Keys.ENTER);
    eventually().until(() -> page.script("return toLose").equals(0L));
    field("base").sendKeys(Keys.ENTER);
    page.shows("#result tbody", "23");
    assertThat(runsOf("powers")).as("one for 2, and one for 23").isEqualTo(before + 2);

    page.find(".actions a").click();
    page.doubleClick("button.primary");
    page.shows("#result tbody", "23");
    assertThat(runsOf("powers")).isEqualTo(before + 3);
  }

  @Test
  void aDoubleClickActsOnceAndOnlyOnWhatItsFirstHalfHit() {
    String run = show("gated");
    page.find(".stage.running").click();
    String kill = "[aria-label='Kill running attempts']";
    page.find(kill);
    page.script(
        """
        const send = fetch;
        window.posts = 0;
        const held = new Promise((resolve) => (window.release = resolve));
        window.fetch = async (url, request) => {
          if (request.method === 'POST' && ++window.posts) await held;
          return send(url, request);
        };
        """);

    page.click("button" + kill, 1);
    page.click("dialog .danger", 2);
    assertThat(page.script("return posts")).isEqualTo(0L);

    page.doubleClick("dialog .danger");
    page.press(Keys.ENTER);
    page.script("release()");
    page.lacks("dialog");
    assertThat(page.script("return posts")).isEqualTo(1L);

    page.click("[aria-label='Cancel stage']", 2);
    assertThat(page.count("dialog")).isZero();
    assertThat(site.get("/runs/" + run).json().getString("state")).isEqualTo("running");
  }

  @Test
  void aDialogClosesWithItsPage() {
    page.go("/executors");
    show("gated");
    page.find("[aria-label='Cancel run']").click();
    page.find("dialog");

    page.driver().navigate().back();

    page.shows("h1", "Executors");
    page.lacks("dialog");
  }

  @Test
  void aRunSaysWhyItWaitsAndIsFollowedThroughItsTries() throws IOException {
    String run = show("ledger");
    page.shows("#failure", CAUSE);
    String ahead = site.submit("gated", args());

    page.find("[aria-label='Retry run']").click();
    page.doubleClick("dialog .danger");
    page.shows(".notice", "The run is waiting.", "in the queue");
    page.shows("#tries tbody", "1 failed", "Started 2 jobs", CAUSE);
    Files.createFile(folder.resolve("0"));
    site.post("/runs/" + ahead + "/cancel", "{}");

    page.shows("#tries tbody", "2 running", "Reused count RunPrograms.java:");
    page.shows(".stage.running", "first", "0 / 1");
    assertThat(page.count("#failure, dialog")).isZero();
    Files.createFile(folder.resolve("1"));
    page.shows("#result pre", "7");
    eventually().until(() -> page.text("#log").matches(".*Counted 6.*Counted 6.*"));
    JsonObject last = site.get("/runs/" + run).json().getJsonArray("tries").getJsonObject(1);
    page.shows("main > .facts", "Try 2", "Code " + last.getString("code").substring(0, 12));
    assertThat(page.count("[aria-label='Retry run']")).isZero();
  }

  @Test
  void whatWasOpenedInOneTryLeavesTheNextAlone() {
    JsonObject request = JsonObject.of("program", "touchy", "args", args(), "retries", 1);
    String run = site.post("/runs", request).json().getString("id");
    page.go("/runs/" + run);
    page.find(".stage.running").click();
    page.find("[aria-label='Cancel stage']").click();
    site.post("/runs/" + run + "/cancel", JsonObject.of("job", "0", "try", 1));
    page.shows(".notice", "This stage is from try 1", "gone on to try 2");
    eventually().until(() -> site.get("/runs/" + run + "/stages/0").text().contains("oldest"));

    page.find("dialog .danger").click();

    page.shows("dialog", "It has already ended.");
    assertThat(site.get("/runs/" + run + "/stages/0").json().getString("state"))
        .isEqualTo("running");
  }

  @Test
  void aRunIsStartedAgainWithItsRetriesAndTimeout() {
    JsonObject request = JsonObject.of("program", "rows", "retries", 3, "timeout", "5400s");
    page.go("/start/rows?like=" + site.post("/runs", request).json().getString("id"));
    assertThat(page.find("[name=timeout]").getDomProperty("value")).isEqualTo("90m");

    page.find("button.primary").click();

    page.find("#result");
    JsonObject again = site.get(page.path()).json();
    assertThat(again.getInteger("retries")).isEqualTo(3);
    assertThat(again.getLong("timeoutMillis")).isEqualTo(5_400_000);
  }

  @Test
  void aRunThatWaitsForItsRetrySaysSo() {
    JsonObject input = JsonObject.of("input", folder.resolve("none").toString());
    JsonObject request = JsonObject.of("program", "unlisted", "args", input, "retries", 100);
    page.go("/runs/" + site.post("/runs", request).json().getString("id"));

    page.shows(".notice", "The run is waiting. Its last try failed. Retry ");
    page.shows("#tries tbody", "2 failed", "1 failed");
    page.stop("Cancel run", "in vain");
    page.shows("#state", "cancelled");
    // It did call an action, which failed before it had a job.
    page.shows("main", "No jobs None was recorded.");
  }

  @Test
  void theListIsSearchedByProgramAndTimeAfterARestart() {
    DASHBOARD.expectErrors(".*(net::ERR_|status of 401).*");
    FilbertOptions options =
        new FilbertOptions()
            .setMaster("local[1]")
            .set("runs.store", "jdbc:sqlite:" + folder.resolve("runs.db"));
    try (Site first = Site.start(options)) {
      RunPrograms.register(first.filbert());
      for (String program : List.of("login", "rows")) {
        first.get("/runs/" + first.submit(program, new JsonObject(LOGIN)) + "/result?wait=2m");
      }
    }
    try (Site second = Site.start(options)) {
      page.signInByLink(second);
      page.shows("tbody", "rows", "login");

      page.find("[name=program]").sendKeys("login", Keys.ENTER);
      eventually().until(() -> page.text("a.name").equals("login"));
      search("until", "2001-02-03T04:05");
      page.shows("main", "No runs match");
      assertThat(page.find("[name=until]").getDomProperty("value")).isEqualTo("2001-02-03T04:05");
      search("until", "");
      page.find("a.name");
      search("since", "2999-01-01T00:00");
      page.shows("main", "No runs match");
      search("since", "2001-02-03T04:05");

      page.find("a.name").click();
      page.shows("main", "pin ***", "9007199254740993", "Signing in with ***");
      page.shows("#result pre", "true");
    }
  }

  @Test
  void aSharedDatasetIsListedWithItsSizeAndDropped() {
    Run run = site.filbert().newRun("sharing");
    run.range(0, 1000, 3).shared("orders").count().eventually(run::close).await();
    page.go("/executors");
    page.shows("#shared tbody", "orders", " KiB 3 ");

    page.find("#shared button").click();
    page.doubleClick("dialog .danger");

    page.lacks("#shared");
    assertThat(site.get("/shared").json().getJsonArray("datasets")).isEmpty();
  }

  @Test
  void anExecutorWhoseDiskFailsIsShownAsRestingWithTheReason() {
    DASHBOARD.expectErrors(".*(net::ERR_|status of 401).*");
    FilbertOptions options =
        new FilbertOptions().set("web.port", 0).set("cluster.heartbeat-interval", "20ms");
    Path work = folder.resolve("work");
    WebVerticle web = new WebVerticle();
    Vertx vertx = Vertx.vertx();
    try {
      for (Deployable verticle :
          List.of(
              new SchedulerVerticle(), new ExecutorVerticle(), new ResultGetterVerticle(), web)) {
        vertx.deployVerticle(verticle, new DeploymentOptions().setConfig(options.toJson())).await();
      }
      JsonObject second = options.set("work-dir", work.toString()).toJson();
      vertx
          .deployVerticle(new ExecutorVerticle(), new DeploymentOptions().setConfig(second))
          .await();
      page.load("http://127.0.0.1:" + web.port() + "/#/executors");
      page.find("input[name=token]").sendKeys(site.token(), Keys.ENTER);

      eventually()
          .until(
              () ->
                  (work.toFile().delete() || !Files.exists(work)) && work.toFile().createNewFile());

      page.shows("#live tbody", "resting", work.toString(), "idle");
    } finally {
      vertx.close().await();
    }
  }

  @Test
  void onAPhoneEveryPageFitsAndShowsStatesAndCauses() {
    page.narrow(true);
    try {
      String run = show("ledger");
      page.shows("#failure", CAUSE);
      page.find("[aria-label='Retry run']").click();
      page.find("dialog .danger").click();
      page.shows("#tries tbody", "2 failed");
      assertThat(page.cutOff("#state, .actions > *, .badge, button")).isEmpty();

      site.filbert().newRun("W".repeat(100)).close().await();
      page.go("/runs?program=ledger");
      page.shows("tbody tr:first-child", CAUSE, "failed");
      assertThat(page.cutOff(".excerpt, input, button, nav a")).isEmpty();
      page.go("/runs");
      page.shows("tbody tr:first-child", "WWW", "succeeded");
      assertThat(page.cutOff(".badge")).isEmpty();
      page.go("/start/ledger?like=" + run);
      assertThat(page.find("textarea").getDomProperty("value")).isEqualTo(args().encode());
      assertThat(page.cutOff("textarea, button, nav a")).isEmpty();
      page.go("/executors");
      page.shows("#live .badge", "idle");
      assertThat(page.cutOff(".badge, th")).isEmpty();
    } finally {
      page.narrow(false);
    }
  }

  @Test
  void aWatchTokenOpensNoPage() {
    DASHBOARD.expectErrors(".*status of 401.*");
    JsonObject run = site.post("/runs", JsonObject.of("program", "rows")).json();
    page.go("/runs/" + run.getString("id"));
    page.find("#masthead button").click();

    page.find("input[name=token]").sendKeys(run.getString("watchToken"), Keys.ENTER);

    page.shows("[role=alert]", "not this server’s token");
    assertThat(page.text("button")).isEqualTo("Sign in");
  }

  private JsonObject args() {
    return JsonObject.of("gates", folder.toString());
  }

  private String show(String program) {
    String run = site.submit(program, args());
    page.go("/runs/" + run);
    return run;
  }

  private int runsOf(String program) {
    return site.get("/runs?program=" + program).json().getJsonArray("runs").size();
  }

  private WebElement field(String argument) {
    return page.find("[name='arg:" + argument + "']");
  }

  /** Which keys fill in a time depends on the locale, so it is set. */
  private void search(String field, String time) {
    page.script("arguments[0].value = arguments[1]", page.find("[name=" + field + "]"), time);
    page.find(".search button").click();
  }

  private String download(String button, String name) {
    page.driver()
        .executeCdpCommand(
            "Browser.setDownloadBehavior",
            Map.of("behavior", "allow", "downloadPath", folder.toString()));
    page.find("#result button:" + button + "-of-type").click();
    Path file = folder.resolve(name);
    return eventually()
        .ignoreExceptions()
        .until(() -> Files.readString(file), text -> !text.isEmpty());
  }
}
