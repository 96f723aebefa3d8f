package dev.filbert.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Clients of a test's own node that send something, and then neither send nor read. */
final class Stallers implements AutoCloseable {
  private final int port;
  private final String headers;
  private final List<Socket> sockets = new ArrayList<>();

  Stallers(Child node, String token) throws IOException {
    port = portOf(node);
    headers = " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + token + "\r\n";
  }

  /** The whole response to a request that needs no token. */
  static String answerTo(Child node, String request) throws IOException {
    try (Socket socket = connect(portOf(node))) {
      socket.getOutputStream().write((request + " HTTP/1.0\r\n\r\n").getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  /** That many of most kinds. {@code run} is the path of a run with a large result. */
  void stallInEveryWay(int count, String run) throws IOException {
    String megabyte = headers + "Content-Length: 1000000\r\n\r\n";
    stall(count, "POST /api/v1/runs" + megabyte + " ".repeat(990_000));
    stall(count, "POST /api/v1/uploads" + megabyte + "PK");
    stall(count, "GET /api/v1/runs" + headers + "X-Half");
    stall(count / 10, "GET /api/v1" + run + "/result" + headers + "\r\n");
    stall(2, ("GET /api/v1/openapi.json" + headers + "\r\n").repeat(300));
    stall(
        count,
        "GET /api/v1"
            + run
            + "/events"
            + headers
            + "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            + "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
  }

  private void stall(int count, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    for (int i = 0; i < count; i++) {
      Socket socket = connect(port);
      sockets.add(socket);
      try {
        socket.getOutputStream().write(bytes);
      } catch (SocketException cutOff) {
        // The node may do that to any of them.
      }
    }
  }

  private static int portOf(Child node) throws IOException {
    return URI.create(node.url()).getPort();
  }

  private static Socket connect(int port) throws IOException {
    Socket socket = new Socket();
    socket.setReceiveBufferSize(4096);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    return socket;
  }

  @Override
  public void close() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
