package dev.filbert.examples.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.filbert.Run;
import dev.filbert.web.testing.Browser;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.By;

class ReportServiceTest {
  @RegisterExtension static final Browser BROWSER = new Browser();

  private static final CountDownLatch PROGRESS_SEEN = new CountDownLatch(1);

  private final Vertx vertx = Vertx.vertx();

  @AfterEach
  void stop() {
    PROGRESS_SEEN.countDown();
    vertx.close().await();
  }

  /** The report, after a job whose last task waits until the page has shown the others. */
  private static Future<?> heldReport(Run run, JsonObject args) {
    return run.range(0, 8, 8)
        .foreach(
            task -> {
              if (task == 7) {
                PROGRESS_SEEN.await();
              }
            })
        .compose(done -> new SalesReport().execute(run, JsonObject.of("orders", 1_000)));
  }

  @Test
  void thePageShowsLiveProgressAndThenTheReport() {
    ReportService service = new ReportService(ReportServiceTest::heldReport, 0);
    vertx
        .deployVerticle(
            service, new DeploymentOptions().setConfig(JsonObject.of("master", "local[2]")))
        .await();
    BROWSER.driver().get("http://127.0.0.1:" + service.port() + "/");

    BROWSER.driver().findElement(By.id("start")).click();
    awaitStatus("7 of 8 tasks");
    PROGRESS_SEEN.countDown();
    awaitStatus("Done.");

    long north =
        LongStream.range(0, 1_000)
            .mapToObj(SalesReport.Order::numbered)
            .filter(order -> order.region().equals("North"))
            .mapToLong(SalesReport.Order::cents)
            .sum();
    assertThat(BROWSER.driver().findElement(By.id("rows")).getText().lines())
        .hasSize(5)
        .contains(String.format(Locale.ENGLISH, "North €%,.2f", north / 100.0));
    assertThat(BROWSER.consoleErrors()).isEmpty();
  }

  private static void awaitStatus(String text) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(BROWSER.driver().findElement(By.id("status")).getText())
                    .isEqualTo(text));
  }
}
