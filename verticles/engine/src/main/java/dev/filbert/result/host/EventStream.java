package dev.filbert.result.host;

import dev.filbert.result.journal.Event;
import dev.filbert.result.journal.Page;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.json.JsonObject;
import io.vertx.core.streams.ReadStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A run's events for a Java reader. It pulls a page at a time, on the reader's context. */
final class EventStream implements ReadStream<JsonObject> {
  private final String run;
  private final Context context;
  private final java.util.function.LongFunction<Future<Page>> pages;
  private final Deque<Event> ready = new ArrayDeque<>();

  private volatile @Nullable Handler<JsonObject> handler;
  private volatile @Nullable Handler<Void> endHandler;
  private volatile @Nullable Handler<Throwable> exceptionHandler;
  private final AtomicLong demand = new AtomicLong(Long.MAX_VALUE);
  private long cursor;
  private boolean pulling;
  private boolean complete;

  EventStream(String run, Context context, java.util.function.LongFunction<Future<Page>> pages) {
    this.run = run;
    this.context = context;
    this.pages = pages;
  }

  @Override
  public ReadStream<JsonObject> handler(@Nullable Handler<JsonObject> handler) {
    this.handler = handler;
    return wake();
  }

  @Override
  public ReadStream<JsonObject> endHandler(@Nullable Handler<Void> endHandler) {
    this.endHandler = endHandler;
    return wake();
  }

  @Override
  public ReadStream<JsonObject> exceptionHandler(@Nullable Handler<Throwable> exceptionHandler) {
    this.exceptionHandler = exceptionHandler;
    return this;
  }

  @Override
  public ReadStream<JsonObject> pause() {
    demand.set(0);
    return this;
  }

  @Override
  public ReadStream<JsonObject> resume() {
    return fetch(Long.MAX_VALUE);
  }

  @Override
  public ReadStream<JsonObject> fetch(long amount) {
    if (amount < 0) {
      throw new IllegalArgumentException("amount must not be negative: " + amount);
    }
    demand.updateAndGet(now -> now + Math.min(amount, Long.MAX_VALUE - now));
    return wake();
  }

  private ReadStream<JsonObject> wake() {
    context.runOnContext(turn -> emit());
    return this;
  }

  private void emit() {
    Handler<JsonObject> reader = handler;
    for (; reader != null && !ready.isEmpty() && takeDemand(); reader = handler) {
      try {
        reader.handle(ready.remove().toJson(run));
      } catch (RuntimeException | AssertionError e) {
        report(e);
      }
    }
    if (reader == null || !ready.isEmpty() || pulling) {
      return;
    }
    Handler<Void> end = endHandler;
    if (!complete) {
      pulling = true;
      pages
          .apply(cursor)
          .onComplete(page -> context.runOnContext(turn -> received(page)), this::report);
    } else if (end != null) {
      endHandler = null;
      end.handle(null);
    }
  }

  private boolean takeDemand() {
    return demand.getAndUpdate(now -> now == Long.MAX_VALUE || now == 0 ? now : now - 1) > 0;
  }

  private void received(Page page) {
    pulling = false;
    ready.addAll(page.events());
    cursor = page.seq();
    complete = page.last();
    emit();
  }

  private void report(Throwable failure) {
    Handler<Throwable> listener = exceptionHandler;
    if (listener != null) {
      listener.handle(failure);
    } else {
      LoggerFactory.getLogger(EventStream.class)
          .warn("A reader of run {}'s events failed.", run, failure);
    }
  }
}
