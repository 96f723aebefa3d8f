package dev.filbert.plan;

import dev.filbert.Resource;
import dev.filbert.TaskContext;
import dev.filbert.function.Mapper;
import dev.filbert.serial.Unchecked;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The results of {@code mapAsync} in one attempt. The task's thread starts and awaits the calls.
 */
public final class AsyncCalls<T, R> implements Iterator<R> {
  /**
   * Results held behind a slow call, for each that may be in flight, so that it stalls no other.
   */
  private static final long LOOKAHEAD = 4;

  private static final long KILL_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private record Started<R>(Future<R> result, long nanos) {}

  private final TaskContext task = TaskContext.get();
  private final Iterator<T> elements;
  private final Mapper<? super T, Future<R>> function;
  private final int concurrency;
  private final long timeoutNanos;
  private final Queue<Started<R>> started = new ArrayDeque<>();
  private final AtomicInteger inFlight = new AtomicInteger();
  private final Semaphore answers = new Semaphore(0);
  private volatile @Nullable Throwable failure;

  /** Opens the function's {@code resources}, since a callback that asks for one cannot wait. */
  public AsyncCalls(
      Iterator<T> elements,
      Mapper<? super T, Future<R>> function,
      int concurrency,
      long timeoutNanos,
      List<Resource<?>> resources) {
    this.elements = elements;
    this.function = function;
    this.concurrency = concurrency;
    this.timeoutNanos = timeoutNanos;
    if (elements.hasNext()) {
      // From here on, calls belong to the attempt, also those that do not ask for its Vert.x.
      task.vertx();
      resources.forEach(Resource::get);
    }
  }

  @Override
  public boolean hasNext() {
    return !started.isEmpty() || elements.hasNext();
  }

  @Override
  public R next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    try {
      return awaitOldest();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The attempt was interrupted");
    } catch (Exception e) {
      throw Unchecked.rethrow(e);
    }
  }

  private R awaitOldest() throws Exception {
    while (true) {
      answers.drainPermits();
      Started<R> oldest = started.peek();
      Throwable failed = failure;
      boolean answered = oldest != null && oldest.result.succeeded();
      long left = timeoutNanos - (oldest == null ? 0 : System.nanoTime() - oldest.nanos);
      if (task.isKilled()) {
        throw new CancellationException("The attempt was killed");
      } else if (!answered && failed != null) {
        throw Unchecked.rethrow(failed);
      } else if (!answered && left <= 0) {
        throw new TimeoutException(
            "A call of mapAsync() timed out after " + timeoutNanos / 1_000_000 + " ms.");
      } else if (failed == null && hasRoom() && elements.hasNext()) {
        start(elements.next());
      } else if (answered) {
        return started.remove().result.result();
      } else {
        var unused = answers.tryAcquire(Math.min(left, KILL_CHECK_NANOS), TimeUnit.NANOSECONDS);
      }
    }
  }

  private boolean hasRoom() {
    return inFlight.get() < concurrency && started.size() < LOOKAHEAD * concurrency;
  }

  private void start(T element) throws Exception {
    Future<R> result = function.apply(element);
    if (result == null) {
      throw new PermanentFailure("The function of mapAsync() returned null, not a future.");
    }
    started.add(new Started<>(result, System.nanoTime()));
    inFlight.incrementAndGet();
    result.onComplete(
        outcome -> {
          if (outcome.failed() && failure == null) {
            failure = outcome.cause();
          }
          inFlight.decrementAndGet();
          answers.release();
        });
  }
}
