package dev.filbert.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.ClientWebSocket;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A WebSocket client with Vert.x's default limits, which keeps what it receives. */
final class EventClient {
  private final Queue<JsonObject> events = new ConcurrentLinkedQueue<>();
  private final Promise<Short> closed = Promise.promise();
  private final WebSocketClient client;
  private final ClientWebSocket socket;

  EventClient(Vertx vertx, WebSocketConnectOptions options) {
    client = vertx.createWebSocketClient();
    socket = client.webSocket();
    socket.textMessageHandler(text -> events.add(new JsonObject(text)));
    socket.endHandler(end -> closed.tryComplete(socket.closeStatusCode()));
    socket.connect(options).await();
  }

  /** Connects as a browser does, with the token as a subprotocol. */
  static WebSocketConnectOptions to(int port, String uri, String token) {
    return new WebSocketConnectOptions()
        .setHost("127.0.0.1")
        .setPort(port)
        .setURI(uri)
        .addSubProtocol("filbert.v1")
        .addSubProtocol("bearer." + token);
  }

  WebSocket socket() {
    return socket;
  }

  List<JsonObject> events() {
    return List.copyOf(events);
  }

  /** Everything up to the server's orderly close. */
  List<JsonObject> untilClosed() {
    assertThat(closed.future().await()).isEqualTo((short) 1000);
    client.close();
    assertThat(events().stream().map(event -> event.getLong("seq")).toList())
        .isSorted()
        .doesNotHaveDuplicates();
    return events();
  }

  static List<String> types(List<JsonObject> events) {
    return events.stream().map(event -> event.getString("type")).toList();
  }
}
