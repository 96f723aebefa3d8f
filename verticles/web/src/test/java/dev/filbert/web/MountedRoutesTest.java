package dev.filbert.web;

import static dev.filbert.web.ApiTest.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.web.testing.Site;
import dev.filbert.web.testing.Site.Reply;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.BodyHandler;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class MountedRoutesTest {
  private static final Vertx VERTX = Vertx.vertx();
  private static Filbert filbert;
  private static int port;

  @BeforeAll
  static void start() {
    FilbertOptions options = new FilbertOptions().setMaster("local");
    filbert = Programs.registerOn(Filbert.start(VERTX, options).await());
    Router router = Router.router(VERTX);
    router.post().handler(BodyHandler.create(false));
    router.route("/admin/*").subRouter(FilbertRoutes.create(VERTX, options));
    router.route("/watch/*").subRouter(FilbertRoutes.forWatchers(VERTX, options));
    router.get("/admin/own").respond(request -> Future.succeededFuture("the application's"));
    port =
        VERTX.createHttpServer().requestHandler(router).listen(0, "127.0.0.1").await().actualPort();
  }

  @AfterAll
  static void stop() {
    filbert.close().await();
    VERTX.close().await();
  }

  @Test
  void aRunStartsBehindTheApplicationsGuardAndIsWatchedWithItsToken() {
    Reply submitted =
        Site.send(
            request("/admin/api/v1/runs").POST(BodyPublishers.ofString("{\"program\":\"count\"}")));
    String run = "/api/v1/runs/" + submitted.json().getString("id");
    assertThat(submitted.header("Location")).isEqualTo("/admin" + run);

    EventClient client =
        new EventClient(
            VERTX,
            EventClient.to(
                port, "/watch" + run + "/events", submitted.json().getString("watchToken")));

    assertThat(EventClient.types(client.untilClosed())).endsWith("run-ended");
    assertThat(Site.send(request("/admin" + run + "/result")).text()).isEqualTo("{\"result\":4}");
    assertProblem(Site.send(request("/watch" + run)), 401, "token");
    assertProblem(Site.send(request("/watch/api/v1/runs")), 404, "nothing to serve");
  }

  @Test
  void uploadsAndOtherOriginsAreRefused() {
    assertProblem(
        Site.send(request("/admin/api/v1/uploads").POST(BodyPublishers.ofString("class A {}"))),
        403,
        "Uploads are off");
    assertProblem(
        Site.send(
            request("/admin/api/v1/runs").POST(BodyPublishers.ofString("{\"upload\":\"u\"}"))),
        403,
        "Uploads are off");
    assertProblem(
        Site.send(request("/admin/api/v1/runs").header("Origin", "https://other.example.com")),
        403,
        "origin");
  }

  @Test
  void thePrefixLeadsToTheDashboardAndOtherRoutesStayTheApplications() {
    assertThat(Site.send(request("/admin")).header("Location")).isEqualTo("./admin/");
    assertThat(Site.send(request("/admin/own")).text()).contains("application's");
  }

  private static HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }
}
