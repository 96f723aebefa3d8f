package dev.filbert.plan;

import dev.filbert.Broadcast;
import dev.filbert.id.RunId;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A broadcast, named by the id of its dataset. */
public final class BroadcastHandle<T> extends Handle implements Broadcast<T> {
  private static final long serialVersionUID = 1L;

  /** The source of the handle that the program got. */
  public interface Origin extends Supplier<Object> {
    void destroy();
  }

  private transient @Nullable Supplier<Object> source;

  /** Holds the value once it is known, since the value may be null. */
  private transient volatile Object @Nullable [] loaded;

  public BroadcastHandle(RunId run, int dataset) {
    super(run, dataset);
  }

  /** Sets where the value comes from. It is asked on first use. */
  public void connect(Supplier<Object> source) {
    this.source = source;
  }

  public @Nullable Supplier<Object> source() {
    return source;
  }

  @Override
  @SuppressWarnings("unchecked")
  public T value() {
    Object[] known = loaded;
    if (known == null) {
      if (source == null) {
        throw unconnected("A broadcast");
      }
      known = new Object[] {source.get()};
      loaded = known;
    }
    return (T) known[0];
  }

  @Override
  public void destroy() {
    if (!(source instanceof Origin origin)) {
      throw new IllegalStateException("Only the program can destroy a broadcast, not a task.");
    }
    origin.destroy();
    loaded = null;
  }

  public static PermanentFailure destroyed() {
    return new PermanentFailure(
        "A broadcast is used after its destroy(). Keep it for as long as any dataset whose"
            + " functions capture it may be computed.");
  }
}
