package dev.filbert.web.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.filbert.web.testing.Site;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chromium.ChromiumNetworkConditions;
import org.openqa.selenium.interactions.Actions;

/** The dashboard as its reader uses it. Whatever looks for something waits until it is there. */
record Page(ChromeDriver driver) {
  private static final int MAX_TAB_STOPS = 60;

  static ConditionFactory eventually() {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(2));
  }

  /** Loads the page afresh. */
  void load(String url) {
    driver.get("about:blank");
    driver.get(url);
  }

  void signInByLink(Site site) {
    load(site.url("/#code=" + site.post("/session/codes", "").json().getString("code")));
    find("#masthead nav");
  }

  void go(String fragment) {
    script(
        "location.hash = arguments[0];"
            + "await new Promise(shown => addEventListener('hashchange', shown, {once: true}))",
        fragment);
  }

  WebElement find(String selector) {
    return eventually()
        .until(() -> driver.findElements(By.cssSelector(selector)), found -> !found.isEmpty())
        .get(0);
  }

  /** The text of all that matches now, with white space made single spaces. */
  String text(String selector) {
    return (String)
        script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)"
                + ".join(' ').replace(/\\s+/g, ' ')",
            selector);
  }

  void shows(String selector, String... parts) {
    eventually().untilAsserted(() -> assertThat(text(selector)).as(selector).contains(parts));
  }

  void lacks(String selector) {
    eventually().untilAsserted(() -> assertThat(count(selector)).as(selector).isZero());
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  /** Presses the button of that name, and confirms. */
  void stop(String label, String reason) {
    find("button[aria-label='" + label + "']").click();
    find("dialog input[name=reason]").sendKeys(reason, Keys.ENTER);
    lacks("dialog");
  }

  /** Clicks the middle of an element, where 1 is a first click and 2 the second of a double one. */
  void click(String selector, int... counts) {
    Rectangle box = find(selector).getRect();
    long top = ((Number) script("return scrollY")).longValue();
    for (int count : counts) {
      for (String type : List.of("mousePressed", "mouseReleased")) {
        driver.executeCdpCommand(
            "Input.dispatchMouseEvent",
            Map.of(
                "type",
                type,
                "button",
                "left",
                "clickCount",
                count,
                "x",
                box.x + box.width / 2,
                "y",
                box.y + box.height / 2 - top));
      }
    }
  }

  void doubleClick(String selector) {
    script("arguments[0].scrollIntoView({block: 'nearest'})", find(selector));
    click(selector, 1, 2);
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  void tabTo(String selector) {
    WebElement wanted = find(selector);
    for (int i = 0; i < MAX_TAB_STOPS && !wanted.equals(focused()); i++) {
      press(Keys.TAB);
    }
    assertThat(focused()).as("where Tab leads").isEqualTo(wanted);
  }

  WebElement focused() {
    return driver.switchTo().activeElement();
  }

  /** Makes the window a phone's: 400 pixels wide, with a touch screen. */
  void narrow(boolean narrow) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", narrow ? 400 : 0, "height", 0, "deviceScaleFactor", 0, "mobile", false));
    driver.executeCdpCommand("Emulation.setTouchEmulationEnabled", Map.of("enabled", narrow));
  }

  void offline(boolean offline) {
    ChromiumNetworkConditions network = new ChromiumNetworkConditions();
    network.setOffline(offline);
    driver.setNetworkConditions(network);
  }

  boolean scrollsSideways() {
    return (Boolean) script("return document.documentElement.scrollWidth > innerWidth");
  }

  /** The HTML of those that match and reach beyond the window, or must be scrolled to be read. */
  List<?> cutOff(String selector) {
    return (List<?>)
        script(
            "return [...document.querySelectorAll(arguments[0])].filter(e => !e.closest('.graph')"
                + " && (e.getBoundingClientRect().right > innerWidth"
                + " || e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1))"
                + ".map(e => e.outerHTML)",
            selector);
  }

  /** The address of the page that shows, which for a run or a stage is also its API's. */
  String path() {
    return (String) script("return location.hash.slice(1)");
  }

  /** Runs one of the scripts beside this class, and gives the faults that it found. */
  List<?> check(String module) throws IOException {
    return (List<?>) script(read("checks.js") + read(module + ".check.js") + "return faults;");
  }

  private static String read(String script) throws IOException {
    try (InputStream in = Page.class.getResourceAsStream(script)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  /** Runs JavaScript, which may {@code await}, and gives what it returns. */
  Object script(String body, Object... arguments) {
    return driver.executeScript("return (async () => {" + body + "})()", arguments);
  }
}
