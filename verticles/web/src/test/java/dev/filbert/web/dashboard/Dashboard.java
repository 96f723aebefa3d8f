package dev.filbert.web.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.web.testing.Browser;
import dev.filbert.web.testing.Site;
import io.vertx.core.json.JsonObject;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Chromium and a real engine, for one test class. Each test starts signed in, and must leave the
 * browser's console clean. Its runs are cancelled afterwards.
 */
final class Dashboard
    implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  private final Browser browser = new Browser();
  private final FilbertOptions options;
  private final Consumer<Filbert> programs;
  private Site site;
  private String expectedErrors = "";

  Dashboard(FilbertOptions options, Consumer<Filbert> programs) {
    this.options = options;
    this.programs = programs;
  }

  Site site() {
    return site;
  }

  Page page() {
    return new Page(browser.driver());
  }

  /** Allows what the browser itself logs about the refusals and outages that this test causes. */
  void expectErrors(String pattern) {
    expectedErrors = pattern;
  }

  @Override
  public void beforeAll(ExtensionContext test) {
    browser.beforeAll(test);
    site = Site.start(options);
    programs.accept(site.filbert());
  }

  @Override
  public void beforeEach(ExtensionContext test) {
    expectedErrors = "";
    if (page().count("#masthead nav") == 0) {
      page().signInByLink(site);
    }
  }

  @Override
  public void afterEach(ExtensionContext test) {
    for (String state : new String[] {"queued", "running"}) {
      for (Object run : site.get("/runs?state=" + state).json().getJsonArray("runs")) {
        site.post("/runs/" + ((JsonObject) run).getString("id") + "/cancel", "{}");
      }
    }
    if (!expectedErrors.isEmpty()) {
      browser.driver().get("about:blank");
    }
    // A page may ask for a stage just as a new try takes it away.
    assertThat(browser.consoleErrors())
        .filteredOn(error -> !error.matches(".*/stages/\\d+ .*status of 404.*"))
        .allMatch(error -> error.matches(expectedErrors));
  }

  @Override
  public void afterAll(ExtensionContext test) {
    browser.afterAll(test);
    if (site != null) {
      site.close();
    }
  }
}
