package dev.filbert.lineage;

import static java.util.Objects.requireNonNull;

import dev.filbert.JobFailedException;
import dev.filbert.Resource;
import dev.filbert.id.RunId;
import dev.filbert.plan.AccumulatorHandle;
import dev.filbert.plan.Handle;
import dev.filbert.plan.ResourceHandle;
import dev.filbert.plan.Thawer;
import dev.filbert.plan.UserFrames;
import dev.filbert.serial.Codec;
import dev.filbert.serial.CodecException;
import dev.filbert.serial.Frozen;
import dev.filbert.storage.ValueWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One call to the API: where it was made, and what its functions captured. */
public final class Call implements Thawer {
  public static final int MAX_PARTITIONS = 10_000_000;

  private static final int LARGE_FUNCTION = 1 << 20;

  /** What the calls of one run share. */
  public record Scope(RunId run, Codec codec, AtomicBoolean warnedOfLargeFunction) {}

  /** As in "map at Orders.java:41". */
  public final String site;

  private final Scope scope;
  private final String method;
  private final String line;

  /** Holding these keeps broadcasts alive for as long as the call's datasets are. */
  private final List<Handle> captured = new CopyOnWriteArrayList<>();

  public Call(Scope scope, String method) {
    this.scope = scope;
    this.method = method;
    line = UserFrames.caller();
    site = method + " at " + line;
  }

  /** Serialises a function as it is now. It is typed as the operator will see it. */
  @SuppressWarnings("unchecked")
  public <F> Frozen<F> freeze(Object function) {
    requireNonNull(function, () -> method + "() was given null");
    Frozen<Object> frozen = Frozen.of(function, () -> subject("function"), this::notice);
    if (frozen.bytes().length > LARGE_FUNCTION && !scope.warnedOfLargeFunction.getAndSet(true)) {
      LoggerFactory.getLogger(Call.class)
          .warn(
              "{} captures {} KiB, of which each task decodes its own copy. Use Run.broadcast to"
                  + " share one.",
              site,
              frozen.bytes().length >> 10);
    }
    return (Frozen<F>) frozen;
  }

  /** The resources that a function captures. */
  public List<Resource<?>> resourcesOf(Object function) {
    requireNonNull(function, () -> method + "() was given null");
    List<Resource<?>> found = new ArrayList<>();
    Frozen.of(
        function,
        () -> subject("function"),
        reached -> {
          if (reached instanceof ResourceHandle<?> resource) {
            found.add(resource);
          }
        });
    return List.copyOf(found);
  }

  /** Serialises data as it is now. */
  public List<byte[]> encode(Iterable<?> values) {
    return encoding(() -> ValueWriter.framesOf(values));
  }

  public byte[] encodeOne(@Nullable Object value) {
    return encoding(() -> scope.codec.encode(value));
  }

  /** A function's copy for use at the submitter. */
  @Override
  public <F> F thaw(Frozen<F> function) {
    return function.thaw(
        scope.codec,
        object ->
            object instanceof Handle copy
                ? captured.stream()
                    .filter(
                        original ->
                            original.getClass() == copy.getClass() && original.id() == copy.id())
                    .findFirst()
                    .orElseThrow()
                : object);
  }

  /** The broadcasts and accumulators that the call's functions use. */
  public List<Handle> captured() {
    return captured;
  }

  /** The accumulators among them, in an order that is the same in every run. */
  public List<AccumulatorHandle<?, ?>> accumulators() {
    List<AccumulatorHandle<?, ?>> found = new ArrayList<>(0);
    for (Handle handle : captured) {
      if (handle instanceof AccumulatorHandle<?, ?> accumulator && !found.contains(accumulator)) {
        found.add(accumulator);
      }
    }
    found.sort(
        Comparator.<AccumulatorHandle<?, ?>, String>comparing(AccumulatorHandle::name)
            .thenComparing(Handle::id));
    return found;
  }

  /** What the user's code threw at the submitter, as the failure of this call. */
  public Throwable failure(Throwable cause) {
    if (cause instanceof JobFailedException || cause instanceof CancellationException) {
      return cause;
    }
    if (UserFrames.isAboutFile(cause)) {
      // As from a task: which of the two meets a bad file depends on how the file is split.
      return new JobFailedException(
          cause.getMessage() + "\n" + site + " failed with this error.", cause);
    }
    boolean speaksForItself =
        (cause instanceof IllegalArgumentException
                || cause instanceof IOException
                || cause instanceof UncheckedIOException)
            && cause.getMessage() != null;
    return new JobFailedException(
        site + " failed: " + (speaksForItself ? cause.getMessage() : UserFrames.summarize(cause)),
        cause);
  }

  public int partitions(int count) {
    if (count < 1 || count > MAX_PARTITIONS) {
      throw invalid("needs from 1 to " + MAX_PARTITIONS + " partitions, not " + count);
    }
    return count;
  }

  public int count(int n) {
    if (n < 0) {
      throw invalid("needs a count of 0 or more, not " + n);
    }
    return n;
  }

  public IllegalArgumentException invalid(String problem) {
    return new IllegalArgumentException(method + "() at " + line + " " + problem + ".");
  }

  private <T> T encoding(Supplier<T> encode) {
    try {
      return encode.get();
    } catch (CodecException e) {
      throw new IllegalArgumentException(
          "Cannot send " + subject("value") + " to the executors. " + e.getMessage(), e);
    }
  }

  private String subject(String kind) {
    return "the " + kind + " passed to " + method + "() at " + line;
  }

  private void notice(Object reached) {
    if (reached instanceof Handle handle) {
      if (!handle.belongsTo(scope.run)) {
        throw invalid("uses a broadcast or accumulator of another run");
      }
      captured.add(handle);
    }
  }
}
