package dev.filbert.web;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One WebSocket. It holds a cursor and at most one page, which it shares with other watchers. */
final class Watcher {
  private static final long PING_NANOS = TimeUnit.SECONDS.toNanos(25);

  /** What a watcher asks for next. Those who ask the same share the answer. */
  record Cursor(String run, boolean tasks, long after) {}

  /** A page of events, encoded once. */
  record Messages(List<String> texts, long seq, boolean more, boolean last) {
    static Messages of(JsonObject page) {
      List<String> texts =
          page.getJsonArray("events").stream().map(event -> ((JsonObject) event).encode()).toList();
      return new Messages(
          texts, page.getLong("seq"), page.getBoolean("more"), page.getBoolean("last"));
    }

    long size() {
      return texts.stream().mapToLong(String::length).sum();
    }
  }

  final ServerWebSocket socket;
  private final Backlog backlog;
  private final String run;
  private final boolean tasks;
  private Messages page = new Messages(List.of(), 0, false, false);
  private int written;
  private Future<Void> sent = Future.succeededFuture();
  private long lastWrite = System.nanoTime();

  /** How many requests for its next page have failed in a row. */
  int failures;

  Watcher(ServerWebSocket socket, Backlog backlog, String run, boolean tasks) {
    this.socket = socket;
    this.backlog = backlog;
    this.run = run;
    this.tasks = tasks;
  }

  void turnTo(Messages next) {
    page = next;
    written = 0;
    failures = 0;
  }

  Messages page() {
    return page;
  }

  Cursor cursor() {
    return new Cursor(run, tasks, page.seq);
  }

  boolean hasFinishedPage() {
    return written == page.texts.size();
  }

  /** Closes once everything has left, so that no closing timeout cuts off a slow reader. */
  void close(short status, @Nullable String reason) {
    sent.onSuccess(flushed -> socket.close(status, reason));
  }

  /** Writes as much of the page as the socket takes, and tells how many messages that was. */
  int write() {
    int before = written;
    while (!hasFinishedPage() && !socket.writeQueueFull()) {
      sent = socket.writeTextMessage(page.texts.get(written++));
    }
    if (!backlog.resize(hasFinishedPage() ? 0 : page.size())) {
      backlog.cutOff();
    }
    long now = System.nanoTime();
    if (written > before) {
      lastWrite = now;
    } else if (now - lastWrite > PING_NANOS && !socket.writeQueueFull()) {
      // Proxies drop a connection that a quiet run leaves idle.
      socket.writePing(Buffer.buffer());
      lastWrite = now;
    }
    return written - before;
  }
}
