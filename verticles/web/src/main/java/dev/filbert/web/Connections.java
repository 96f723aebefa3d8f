package dev.filbert.web;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.RoutingContext;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Bounds a server's connections. A newcomer always gets in, in place of one that has stalled or
 * else of the oldest. It belongs to the web verticle's context.
 */
final class Connections {
  private static final long HEAP_FOR_EACH = 256 << 10;
  private static final long STALLED_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final long limit;
  private final Set<HttpConnection> open = new LinkedHashSet<>();

  /** Those that have yet to send a whole request, and since when. */
  private final Map<HttpConnection, Long> awaited = new LinkedHashMap<>();

  Connections() {
    long files =
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system
            ? system.getMaxFileDescriptorCount()
            : Long.MAX_VALUE;
    limit = Math.min(files / 2, Runtime.getRuntime().maxMemory() / HEAP_FOR_EACH);
  }

  /** Whether a client that was last heard of then must give way, if another needs its room. */
  static boolean hasStalled(long sinceNanos) {
    return System.nanoTime() - sinceNanos > STALLED_NANOS;
  }

  /** Closes at once, where Vert.x would wait for the client to read what it was sent. */
  static void cut(HttpConnection connection) {
    var unused = nettyOf(connection).close();
  }

  void add(HttpConnection connection) {
    if (open.size() >= limit) {
      HttpConnection loser =
          awaited.entrySet().stream()
              .limit(1)
              .filter(longest -> hasStalled(longest.getValue()))
              .map(Map.Entry::getKey)
              .findAny()
              .orElse(open.iterator().next());
      remove(loser);
      cut(loser);
    }
    open.add(connection);
    awaited.put(connection, System.nanoTime());
    // Unlike Vert.x's close handler, this outlasts an upgrade to a WebSocket.
    nettyOf(connection).channel().closeFuture().addListener(closed -> remove(connection));
  }

  /** Notes when the server has a request to answer, and when it is the client's turn again. */
  void follow(RoutingContext request) {
    HttpConnection connection = request.request().connection();
    request
        .request()
        .end()
        .onSuccess(
            whole -> {
              if (!request.response().ended()) {
                awaited.remove(connection);
              }
            });
    request.addBodyEndHandler(
        answered -> {
          awaited.remove(connection);
          if (open.contains(connection) && request.response().getStatusCode() != 101) {
            awaited.put(connection, System.nanoTime());
          }
        });
    request.next();
  }

  void cutAll() {
    List.copyOf(open).forEach(Connections::cut);
  }

  private void remove(HttpConnection connection) {
    open.remove(connection);
    awaited.remove(connection);
  }

  private static ChannelHandlerContext nettyOf(HttpConnection connection) {
    return ((ConnectionBase) connection).channelHandlerContext();
  }
}
