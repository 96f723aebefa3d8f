package dev.filbert.web;

import dev.filbert.host.bus.Operation;
import dev.filbert.host.bus.Refusal;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The watchers on one event loop. They pull pages in rounds, so that those who have caught up share
 * one request and one encoding. Whoever is behind pulls from the run's own log when its socket has
 * drained, and finds progress coalesced there.
 */
final class Audience {
  /** After this many messages the event loop serves other requests. */
  private static final int MESSAGES_PER_TURN = 200;

  /** Rounds grow further apart as watchers come, which bounds the CPU that they take from jobs. */
  private static final int ROUND_MILLIS_PER_WATCHER = 1;

  private static final int MAX_FAILURES = 60;
  private static final int MAX_REFUSALS = 10;
  private static final long RETRY_MILLIS = 500;
  private static final short NORMAL = 1000;
  private static final short TRY_AGAIN = 1013;

  private final Vertx vertx;
  private final Bus bus;
  private final Set<Watcher> writable = new LinkedHashSet<>();
  private final Set<Watcher> behind = new LinkedHashSet<>();
  private final Set<Watcher> caughtUp = new LinkedHashSet<>();
  private final Map<Watcher.Cursor, List<Watcher>> asking = new HashMap<>();
  private int size;
  private boolean yielding;
  private boolean roundDue;

  Audience(Vertx vertx, Bus bus) {
    this.vertx = vertx;
    this.bus = bus;
  }

  void join(Watcher watcher, Watcher.Messages first) {
    size++;
    watcher.socket.drainHandler(
        drained -> {
          if (!watcher.hasFinishedPage()) {
            writable.add(watcher);
            writeSoon();
          }
        });
    show(List.of(watcher), first);
  }

  /** Tells whether it was the last. */
  boolean leave(Watcher watcher) {
    writable.remove(watcher);
    behind.remove(watcher);
    caughtUp.remove(watcher);
    return --size == 0;
  }

  private void show(List<Watcher> watchers, Watcher.Messages page) {
    watchers.forEach(watcher -> watcher.turnTo(page));
    writable.addAll(watchers);
    if (!yielding) {
      write();
    }
  }

  private void writeSoon() {
    if (!yielding) {
      yielding = true;
      vertx.setTimer(1, timer -> write());
    }
  }

  private void write() {
    yielding = false;
    for (int budget = MESSAGES_PER_TURN; budget > 0 && !writable.isEmpty(); budget--) {
      Watcher watcher = writable.iterator().next();
      writable.remove(watcher);
      if (!watcher.socket.isClosed()) {
        budget -= watcher.write();
        afterWriting(watcher);
      }
    }
    if (writable.isEmpty()) {
      askFor(behind);
    } else {
      writeSoon();
    }
  }

  private void afterWriting(Watcher watcher) {
    if (!watcher.hasFinishedPage()) {
      return; // Until its socket has drained.
    }
    if (watcher.page().last()) {
      watcher.close(NORMAL, null);
    } else if (watcher.page().more()) {
      behind.add(watcher);
    } else {
      caughtUp.add(watcher);
      scheduleRound();
    }
  }

  private void scheduleRound() {
    if (!roundDue) {
      roundDue = true;
      vertx.setTimer(
          Math.max(1L, size) * ROUND_MILLIS_PER_WATCHER,
          timer -> {
            roundDue = false;
            askFor(caughtUp);
          });
    }
  }

  private void askFor(Set<Watcher> watchers) {
    List<Watcher> all = List.copyOf(watchers);
    watchers.clear();
    all.forEach(this::ask);
  }

  private void ask(Watcher watcher) {
    Watcher.Cursor cursor = watcher.cursor();
    List<Watcher> watchers = asking.computeIfAbsent(cursor, key -> new ArrayList<>());
    watchers.add(watcher);
    if (watchers.size() == 1) {
      bus.ask(
              Operation.EVENTS,
              JsonObject.of(
                  "id",
                  cursor.run(),
                  "after",
                  cursor.after(),
                  "tasks",
                  cursor.tasks(),
                  "wait",
                  "1s"))
          .andThen(answered -> asking.remove(cursor))
          .onComplete(
              page -> show(watchers, Watcher.Messages.of(page)),
              failure -> retry(watchers, Refusal.of(failure)));
    }
  }

  /** The run's node may be dying, and then the registry will soon have its end. */
  private void retry(List<Watcher> watchers, Refusal refusal) {
    vertx.setTimer(
        RETRY_MILLIS,
        timer -> {
          for (Watcher watcher : watchers) {
            // A run can seem to be gone for a moment, while two clusters merge.
            if (++watcher.failures > (refusal.status() < 500 ? MAX_REFUSALS : MAX_FAILURES)) {
              watcher.close(TRY_AGAIN, "The run cannot be read: status " + refusal.status() + ".");
            } else if (!watcher.socket.isClosed()) {
              ask(watcher);
            }
          }
        });
  }
}
