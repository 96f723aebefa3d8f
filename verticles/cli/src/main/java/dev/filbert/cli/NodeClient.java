package dev.filbert.cli;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.file.AsyncFile;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.PemTrustOptions;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls a node's HTTP API and waits for the answer. A failure is a {@link CommandException}. */
final class NodeClient {
  private static final long CONNECT_MILLIS = 10_000;
  private static final long SILENCE_MILLIS = 60_000;
  private static final long UPLOAD_MILLIS = 3_600_000;
  private static final Set<Integer> PASSING = Set.of(502, 503, 504);
  private static final Set<Integer> WRONG_USAGE = Set.of(400, 401, 404, 413);

  record Reply(int status, String body) {
    JsonObject json() {
      return new JsonObject(body);
    }
  }

  /** The node was not reached or could not answer, so asking again may help. */
  static final class Unavailable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unavailable(String message, @Nullable Throwable cause) {
      super(message, cause);
    }
  }

  private final Vertx vertx;
  private final Context context;
  private final Endpoint endpoint;
  private final String authorization;
  private final HttpClient http;
  private final WebSocketClient sockets;

  NodeClient(Vertx vertx, Endpoint endpoint, String token) {
    this.vertx = vertx;
    this.endpoint = endpoint;
    context = vertx.getOrCreateContext();
    authorization = "Bearer " + token;
    var httpOptions = new HttpClientOptions().setSsl(endpoint.isSecure());
    var socketOptions = new WebSocketClientOptions().setSsl(endpoint.isSecure());
    if (!endpoint.certificate().isEmpty()) {
      var trust = new PemTrustOptions().addCertPath(endpoint.certificate());
      httpOptions.setTrustOptions(trust);
      socketOptions.setTrustOptions(trust);
    }
    http = vertx.createHttpClient(httpOptions);
    sockets = vertx.createWebSocketClient(socketOptions);
  }

  static String runPath(String id) {
    return "/runs/" + encode(id);
  }

  Reply get(String path) {
    return call(HttpMethod.GET, path, HttpClientRequest::send);
  }

  Reply post(String path, JsonObject body) {
    String text = body.encode();
    return call(
        HttpMethod.POST,
        path,
        request -> request.putHeader("Content-Type", "application/json").send(text));
  }

  Reply upload(Path file) {
    AsyncFile content =
        vertx
            .fileSystem()
            .openBlocking(
                file.toAbsolutePath().toString(),
                new OpenOptions().setWrite(false).setCreate(false));
    String length = Long.toString(content.sizeBlocking());
    try {
      return call(
          HttpMethod.POST,
          "/uploads?name=" + encode(file.getFileName().toString()),
          request ->
              request
                  .idleTimeout(UPLOAD_MILLIS)
                  .putHeader("Content-Type", "application/octet-stream")
                  .putHeader("Content-Length", length)
                  .send(content));
    } finally {
      content.close();
    }
  }

  /** Hands over a run's events, from a snapshot on. The future ends with the connection. */
  Future<Void> watch(String id, Consumer<JsonObject> listener) {
    var options =
        new WebSocketConnectOptions()
            .setHost(endpoint.url().getHost())
            .setPort(endpoint.port())
            .setURI(uri(runPath(id) + "/events"))
            .setAllowOriginHeader(false)
            .setConnectTimeout(CONNECT_MILLIS)
            .putHeader("Authorization", authorization);
    Promise<Void> closed = Promise.promise();
    var socket = sockets.webSocket();
    socket.textMessageHandler(text -> listener.accept(new JsonObject(text)));
    socket.exceptionHandler(closed::tryFail);
    socket.closeHandler(closed::tryComplete);
    socket.connect(options).onFailure(closed::tryFail);
    return closed.future();
  }

  private Reply call(
      HttpMethod method,
      String path,
      Function<HttpClientRequest, Future<HttpClientResponse>> send) {
    var options =
        new RequestOptions()
            .setMethod(method)
            .setHost(endpoint.url().getHost())
            .setPort(endpoint.port())
            .setURI(uri(path))
            .setConnectTimeout(CONNECT_MILLIS)
            .setIdleTimeout(SILENCE_MILLIS)
            .putHeader("Authorization", authorization);
    Promise<Reply> answer = Promise.promise();
    // On the context, so that the body cannot pass before its reader is attached.
    context.runOnContext(
        start ->
            Future.succeededFuture()
                .compose(unused -> http.request(options))
                .compose(send)
                .compose(
                    response ->
                        response
                            .body()
                            .map(body -> new Reply(response.statusCode(), body.toString())))
                .onComplete(
                    answer::complete,
                    cause ->
                        answer.fail(
                            new Unavailable(
                                "Cannot reach a node at "
                                    + endpoint.url()
                                    + ": "
                                    + CommandException.messageOf(cause),
                                cause))));
    Reply reply = answer.future().await();
    if (reply.status() >= 300) {
      throw refusal(reply);
    }
    return reply;
  }

  private RuntimeException refusal(Reply reply) {
    JsonObject problem;
    try {
      problem = reply.json();
    } catch (DecodeException notAProblemDocument) {
      problem = new JsonObject();
    }
    String detail =
        problem.getString(
            "detail", endpoint.url() + " answered with HTTP status " + reply.status() + ".");
    if (PASSING.contains(reply.status())) {
      return new Unavailable(detail, null);
    } else if (reply.status() == 401) {
      detail =
          endpoint.url() + " refused the token. Set FILBERT_TOKEN to the one that the node uses.";
    } else if (problem.getValue("error") instanceof JsonObject error) {
      detail =
          "cancelled".equals(problem.getString("state"))
              ? "The run was cancelled: " + error.getString("message")
              : FailureText.of(error);
    }
    return WRONG_USAGE.contains(reply.status())
        ? CommandException.usage(detail)
        : CommandException.failed(detail);
  }

  private String uri(String path) {
    return endpoint.url().getRawPath() + "/api/v1" + path;
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
  }
}
