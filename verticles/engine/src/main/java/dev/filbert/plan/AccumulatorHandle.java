package dev.filbert.plan;

import dev.filbert.Accumulator;
import dev.filbert.function.Combiner;
import dev.filbert.id.RunId;
import dev.filbert.serial.Codec;
import dev.filbert.serial.FoldGuard;
import dev.filbert.serial.Unchecked;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An accumulator. A task's copy gathers what one function adds for one partition; the submitter's
 * original reads the total.
 */
public final class AccumulatorHandle<T, R> extends Handle implements Accumulator<T, R> {
  private static final long serialVersionUID = 1L;

  /** Where a handle's additions go. */
  public interface Tally<T, R> {
    void add(T value) throws Exception;

    R total() throws Exception;
  }

  private final String name;
  private final byte[] zero;
  private final Combiner<R, T, R> add;
  private transient @Nullable Tally<T, R> tally;

  public AccumulatorHandle(RunId run, int id, String name, byte[] zero, Combiner<R, T, R> add) {
    super(run, id);
    this.name = name;
    this.zero = zero;
    this.add = add;
  }

  public String name() {
    return name;
  }

  /** All that it is made of, apart from its run and id. */
  public List<Object> definition() {
    return List.of(name, zero, add);
  }

  public R zero(Codec codec) {
    return codec.decode(zero);
  }

  public R plus(R total, T value, FoldGuard guard) throws Exception {
    return guard.add(add, total, value);
  }

  public void connect(Tally<T, R> tally) {
    this.tally = tally;
  }

  @Override
  public void add(T value) {
    try {
      connected().add(value);
    } catch (Exception e) {
      throw Unchecked.rethrow(e);
    }
  }

  @Override
  public R value() {
    try {
      return connected().total();
    } catch (Exception e) {
      throw Unchecked.rethrow(e);
    }
  }

  /** The error for a task that reaches the submitter's original, as a static field lets it. */
  public static IllegalStateException notCaptured() {
    return unconnected("An accumulator");
  }

  private Tally<T, R> connected() {
    if (tally == null) {
      throw notCaptured();
    }
    return tally;
  }
}
