package dev.filbert.examples.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.filbert.Run;
import dev.filbert.web.testing.Browser;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;

class ReportServiceTest {
  @RegisterExtension static final Browser BROWSER = new Browser();

  private static final CountDownLatch PROGRESS_SEEN = new CountDownLatch(1);

  private static final JsonObject LOCAL = JsonObject.of("master", "local[2]");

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
        .deployVerticle(service, new DeploymentOptions().setConfig(JsonObject.of("filbert", LOCAL)))
        .await();
    BROWSER.driver().get("http://127.0.0.1:" + service.port() + "/");

    BROWSER.driver().findElement(By.id("start")).click();
    awaitStatus("7 of 8 tasks");
    PROGRESS_SEEN.countDown();
    awaitStatus("Done.");

    long north =
        LongStream.range(0, 1_000)
            .mapToObj(Order::numbered)
            .filter(order -> order.region().equals("North"))
            .mapToLong(Order::cents)
            .sum();
    assertThat(BROWSER.driver().findElement(By.id("rows")).getText().lines())
        .hasSize(5)
        .contains(String.format(Locale.ENGLISH, "North €%,.2f", north / 100.0));
    assertThat(BROWSER.consoleErrors()).isEmpty();
  }

  @Test
  void queriesAreAnsweredFromOneDatasetAndTheDaysReportIsWritten(@TempDir Path reports)
      throws Exception {
    ReportService service =
        new ReportService(
            (run, args) -> new SalesReport().execute(run, args.put("orders", 1_000)), 0);
    JsonObject config = JsonObject.of("filbert", LOCAL, "reports", reports.toString());
    vertx.deployVerticle(service, new DeploymentOptions().setConfig(config)).await();

    for (String region : List.of("North", "West", "Nowhere")) {
      long cents =
          LongStream.range(0, 1_000_000)
              .mapToObj(Order::numbered)
              .filter(order -> order.region().equals(region))
              .mapToLong(Order::cents)
              .sum();
      assertThat(new JsonObject(get(service, "/revenue/" + region)).getLong("cents"))
          .isEqualTo(cents);
    }
    Order first = Order.numbered(0);
    assertThat(get(service, "/orders/" + first.region()).lines().limit(2))
        .containsExactly("number,region,cents", "0," + first.region() + "," + first.cents());
    JsonObject shared =
        vertx
            .eventBus()
            .<JsonObject>request("filbert.shared.list", new JsonObject())
            .await()
            .body();
    assertThat(shared.getJsonArray("datasets")).hasSize(1);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> assertThat(reports).isDirectoryRecursivelyContaining("glob:**/????-??-??/*.csv"));
  }

  private static String get(ReportService service, String path) throws Exception {
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + service.port() + path));
    return HttpClient.newHttpClient().send(request.build(), BodyHandlers.ofString()).body();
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
