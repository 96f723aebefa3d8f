package dev.filbert.web.testing;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.cluster.Secrets;
import dev.filbert.config.Settings;
import dev.filbert.web.WebVerticle;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** A Filbert with a web server on a free port, and a client that holds its token. */
public final class Site implements AutoCloseable {
  /** A response. */
  public record Reply(int status, HttpHeaders headers, String text) {
    public JsonObject json() {
      return new JsonObject(text);
    }

    public String header(String name) {
      return headers.firstValue(name).orElse(null);
    }
  }

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Filbert filbert;
  private final FilbertOptions options;
  private final String token;
  private String deployment;
  private int port;

  private Site(FilbertOptions options) {
    this.options = options;
    filbert = Filbert.start(options).await();
    token = Secrets.httpToken(Settings.of(options.toJson()));
  }

  public static Site start(FilbertOptions options) {
    Site site = new Site(options);
    site.startWeb();
    return site;
  }

  /** Starts the web server, on its earlier port if it had one. */
  public void startWeb() {
    WebVerticle web = new WebVerticle();
    JsonObject config = new FilbertOptions(options.toJson()).set("web.port", port).toJson();
    deployment =
        filbert.vertx().deployVerticle(web, new DeploymentOptions().setConfig(config)).await();
    port = web.port();
  }

  /** Stops the web server, which drops every connection, while runs go on. */
  public void stopWeb() {
    filbert.vertx().undeploy(deployment).await();
    deployment = null;
  }

  public Filbert filbert() {
    return filbert;
  }

  public String token() {
    return token;
  }

  public int port() {
    return port;
  }

  public String url(String path) {
    return "http://127.0.0.1:" + port + path;
  }

  /** A request to a path under {@code /api/v1}, with the token. */
  public HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(url("/api/v1" + path)))
        .header("Authorization", "Bearer " + token);
  }

  /** Gets a path under {@code /api/v1}. */
  public Reply get(String path) {
    return send(request(path));
  }

  /** Posts the body's text to a path under {@code /api/v1}. */
  public Reply post(String path, Object body) {
    return send(request(path).POST(HttpRequest.BodyPublishers.ofString(body.toString())));
  }

  /** Starts a program, and gives the run's id. */
  public String submit(String program, JsonObject args) {
    return post("/runs", JsonObject.of("program", program, "args", args)).json().getString("id");
  }

  public static Reply send(HttpRequest.Builder request) {
    HttpResponse<String> response =
        CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    return new Reply(response.statusCode(), response.headers(), response.body());
  }

  @Override
  public void close() {
    if (deployment != null) {
      stopWeb();
    }
    filbert.close().await();
  }
}
