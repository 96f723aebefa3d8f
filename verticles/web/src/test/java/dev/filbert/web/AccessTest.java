package dev.filbert.web;

import static dev.filbert.web.ApiTest.assertProblem;
import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.FilbertOptions;
import dev.filbert.web.testing.Site;
import dev.filbert.web.testing.Site.Reply;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class AccessTest {
  private static final String FRIEND = "https://app.example.com";

  private static Site site;
  private static JsonObject run;

  @BeforeAll
  static void start() {
    site =
        Site.start(
            new FilbertOptions()
                .setMaster("local")
                .set("web.allowed-hosts", "Filbert.example.com")
                .set("web.allowed-origins", FRIEND));
    Programs.registerOn(site.filbert());
    run = site.post("/runs", "{\"program\":\"count\"}").json();
    site.get("/runs/" + run.getString("id") + "/result?wait=1m");
  }

  @AfterAll
  static void stop() {
    site.close();
  }

  /** The request line of every documented route that is not marked as open. */
  private static List<String> guardedRoutes() {
    List<String> routes = new ArrayList<>();
    for (Map.Entry<String, Object> path : site.get("/openapi.json").json().getJsonObject("paths")) {
      for (Map.Entry<String, Object> operation : (JsonObject) path.getValue()) {
        if (!((JsonObject) operation.getValue()).containsKey("security")) {
          routes.add(
              operation.getKey().toUpperCase(Locale.ROOT)
                  + " "
                  + path.getKey()
                      .replace("{id}", run.getString("id"))
                      .replace("{stage}", "0")
                      .replace("{name}", "none"));
        }
      }
    }
    assertThat(routes).hasSizeGreaterThan(15);
    return routes;
  }

  private static int status(String route, String host, String... headers) {
    return RawHttp.status(
        site.port(),
        Stream.concat(Stream.of(route + " HTTP/1.1", "Host: " + host), Stream.of(headers))
            .toArray(String[]::new));
  }

  @Test
  void noRouteIsServedWithoutTheTokenOrToAForeignHostOrOrigin() {
    String bearer = "Authorization: Bearer " + site.token();
    for (String route : guardedRoutes()) {
      assertThat(status(route, "localhost")).as(route).isEqualTo(401);
      assertThat(status(route, "localhost", bearer + "x")).as(route).isEqualTo(401);
      assertThat(status(route, "other.example.com", bearer)).as(route).isEqualTo(403);
      assertThat(status(route, "127.0.0.1.example.com", bearer)).as(route).isEqualTo(403);
      for (String origin : List.of("http://other.example.com", "http://localhost:1", "null")) {
        assertThat(status(route, "localhost", bearer, "Origin: " + origin))
            .as(route)
            .isEqualTo(403);
      }
    }
    for (String host : List.of("localhost:80", "[::1]:4040", "filbert.EXAMPLE.com")) {
      assertThat(status("GET /api/v1/runs", host, bearer)).as(host).isEqualTo(200);
    }
  }

  @Test
  void headIsAnsweredAndGuardedAsGetIs() {
    assertThat(status("HEAD /health/live", "localhost")).isEqualTo(200);
    assertThat(status("HEAD /health/ready", "localhost")).isEqualTo(200);
    assertThat(status("HEAD /api/v1/runs/any/result", "localhost")).isEqualTo(401);
    assertThat(status("HEAD /metrics", "localhost")).isEqualTo(401);
  }

  @Test
  void healthChecksNeedNothing() {
    assertThat(status("GET /health/live", "other.example.com")).isEqualTo(200);
    assertThat(status("GET /health/ready", "other.example.com")).isEqualTo(200);
  }

  @Test
  void anotherSpellingOfAPathPassesNoGuard() {
    for (String path :
        List.of("//api//v1/runs/", "/x/../api/v1/runs", "/%61pi/v1/runs", "/metrics/")) {
      assertThat(status("GET " + path, "localhost")).as(path).isEqualTo(401);
    }
    for (String path : List.of("/../openapi.json", "/..%2fopenapi.json", "/%2e%2e/Routes.class")) {
      assertThat(status("GET " + path, "localhost")).as(path).isEqualTo(404);
    }
    assertThat(status("GET /%zz", "localhost")).isEqualTo(400);
  }

  @Test
  void aWatchTokenReadsItsRunAndNothingElse() {
    String bearer = "Authorization: Bearer " + run.getString("watchToken");
    String other = site.post("/runs", "{\"program\":\"count\"}").json().getString("id");

    for (String route : guardedRoutes()) {
      boolean readsIt =
          route.startsWith("GET /api/v1/runs/" + run.getString("id")) && !route.endsWith("logs");
      assertThat(status(route, "localhost", bearer))
          .as(route)
          .isEqualTo(!readsIt ? 401 : route.endsWith("events") ? 426 : 200);
    }
    assertThat(status("GET /api/v1/runs/" + other, "localhost", bearer)).isEqualTo(401);
    assertThat(status("GET /api/v1/runs/none", "localhost", bearer)).isEqualTo(401);
  }

  @Test
  void anAllowedOriginPassesItsPreflight() {
    Reply preflight =
        Site.send(
            anonymous("/runs")
                .header("Origin", FRIEND)
                .header("Access-Control-Request-Method", "POST")
                .method("OPTIONS", BodyPublishers.noBody()));

    assertThat(preflight.status()).isEqualTo(204);
    assertThat(preflight.header("Access-Control-Allow-Headers")).contains("Authorization");
    assertThat(
            Site.send(site.request("/runs").header("Origin", FRIEND))
                .header("Access-Control-Allow-Origin"))
        .isEqualTo(FRIEND);
  }

  @Test
  void aCookieStandsForTheTokenOnThisSiteUntilSignOut() {
    assertProblem(signIn("token", run.getString("watchToken")), 401, "not this server's token");
    String setCookie = signIn("token", site.token()).header("Set-Cookie");
    assertThat(setCookie)
        .containsIgnoringCase("HttpOnly")
        .contains("SameSite=Strict")
        .doesNotContain(site.token());
    String cookie = setCookie.split(";")[0];

    assertThat(Site.send(anonymous("/runs").header("Cookie", cookie)).status()).isEqualTo(200);
    assertThat(
            Site.send(
                    anonymous("/runs")
                        .header("Cookie", cookie)
                        .header("Sec-Fetch-Site", "same-site"))
                .status())
        .isEqualTo(401);
    assertThat(
            Site.send(
                    anonymous("/session/codes")
                        .header("Cookie", cookie)
                        .POST(BodyPublishers.noBody()))
                .status())
        .isEqualTo(401);

    Site.send(anonymous("/session").header("Cookie", cookie).DELETE());
    assertThat(Site.send(anonymous("/runs").header("Cookie", cookie)).status()).isEqualTo(401);
  }

  @Test
  void aCodeSignsInOnce() {
    String code = site.post("/session/codes", "").json().getString("code");

    assertThat(signIn("code", code).status()).isEqualTo(204);
    assertProblem(signIn("code", code), 401, "has been used");
  }

  @Test
  void passesExpireAndAreBounded() {
    AtomicLong clock = new AtomicLong();
    Passes passes = new Passes(Duration.ofNanos(10), clock::get);
    List<String> issued = Stream.generate(passes::issue).limit(1_001).toList();

    assertThat(issued.stream().filter(passes::isValid)).isEqualTo(issued.subList(1, 1_001));
    clock.set(10);
    assertThat(issued).noneMatch(passes::isValid);
  }

  private static Reply signIn(String field, String value) {
    return Site.send(
        anonymous("/session").POST(BodyPublishers.ofString(JsonObject.of(field, value).encode())));
  }

  private static HttpRequest.Builder anonymous(String path) {
    return HttpRequest.newBuilder(URI.create(site.url("/api/v1" + path)));
  }
}
