package dev.filbert.submitter;

import dev.filbert.concurrent.Contexts;
import dev.filbert.plan.BroadcastHandle;
import dev.filbert.serial.Canonical;
import dev.filbert.storage.Frames;
import dev.filbert.storage.Values;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the submitter's own handle of a broadcast reads and destroys, on any thread. */
final class BroadcastOrigin implements BroadcastHandle.Origin {
  final PlannedDataset planned;
  private final RunJobs run;
  private volatile @Nullable List<byte[]> frames;
  private volatile @Nullable String hash;

  BroadcastOrigin(PlannedDataset planned, List<byte[]> frames, RunJobs run) {
    this.planned = planned;
    this.frames = frames;
    this.run = run;
  }

  @Override
  public Object get() {
    List<byte[]> held = frames;
    if (held == null) {
      throw BroadcastHandle.destroyed();
    }
    return new Values<>(Frames.of(held), run.codec()).next();
  }

  /** Of its value. It blocks. */
  String hash() {
    String known = hash;
    if (known == null) {
      known = Canonical.hash(get());
      hash = known;
    }
    return known;
  }

  /** It leaves the plan, or never enters it. Only a task that needs it can tell. */
  @Override
  public void destroy() {
    frames = null;
    Contexts.post(
        run.context(),
        () -> {
          if (planned.published == null) {
            planned.work = null;
            planned.published = new Memo<>(Future::succeededFuture);
          }
          planned.published.get().onComplete(uploaded -> run.release(planned));
        });
  }
}
