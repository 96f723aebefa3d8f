package dev.filbert.examples.embedding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.web.testing.Site;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.HttpException;
import io.vertx.ext.web.handler.SimpleAuthenticationHandler;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddingTest {
  private final Vertx vertx = Vertx.vertx();

  @TempDir Path folder;

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  @Test
  void anEmbeddedFilbertRunsJobsAndPrograms() throws IOException {
    Path log = Files.writeString(folder.resolve("log"), "ERROR a\nINFO b\nERROR c\n");
    Filbert filbert = Filbert.start(vertx, new FilbertOptions()).await();
    List<String> shown = new CopyOnWriteArrayList<>();

    vertx.deployVerticle(new Embedded()).compose(vertx::undeploy).await();
    assertThat(Embedded.countErrors(filbert, log.toString()).await()).isEqualTo(2);
    assertThat(Embedded.sumWithProgress(filbert, shown::add).await()).isEqualTo(499_999_500_000L);
    await().atMost(Duration.ofMinutes(1)).until(() -> shown.contains("run-ended"));
    filbert.close().await();
  }

  @Test
  void verticlesDeployedByNameAreDrivenWithJson() throws IOException {
    Path text = Files.writeString(folder.resolve("text"), "to be or not to");

    ByName.deploy(vertx, JsonObject.of("web.port", 0)).await();

    assertThat(ByName.topWords(vertx.eventBus(), text.toString()).await().getJsonObject(0))
        .isEqualTo(JsonObject.of("key", "to", "value", 2));
  }

  @Test
  void mountedRoutesAreBehindTheApplicationsAuthentication() {
    Router router = Router.router(vertx);
    Mounted.mount(
        vertx,
        router,
        SimpleAuthenticationHandler.create()
            .authenticate(request -> Future.failedFuture(new HttpException(418))));
    router.errorHandler(418, request -> request.response().setStatusCode(418).end());
    int port =
        vertx.createHttpServer().requestHandler(router).listen(0, "127.0.0.1").await().actualPort();

    assertThat(statusOf(port, "/admin/filbert/api/v1/runs")).isEqualTo(418);
    assertThat(statusOf(port, "/progress/api/v1/runs/any")).isEqualTo(401);
  }

  private static int statusOf(int port, String path) {
    return Site.send(HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)))
        .status();
  }
}
