package dev.filbert.plan;

import dev.filbert.Resource;
import dev.filbert.function.Opener;
import dev.filbert.id.Names;
import dev.filbert.spi.CurrentTask;
import io.vertx.core.Context;
import io.vertx.core.Vertx;

/** A resource as functions capture it: how to open it, and a key by which executors know it. */
public final class ResourceHandle<R> implements Resource<R> {
  private static final long serialVersionUID = 1L;

  /** Who has the instances: a task, or what a Vert.x context holds under this class as its key. */
  public interface Keeper {
    Object instanceOf(ResourceHandle<?> resource);
  }

  private final String key = Names.random();
  private final Opener<R> opener;

  public ResourceHandle(Opener<R> opener) {
    this.opener = opener;
  }

  public String key() {
    return key;
  }

  public Opener<R> opener() {
    return opener;
  }

  @Override
  @SuppressWarnings("unchecked")
  public R get() {
    if (CurrentTask.get() instanceof Keeper task) {
      return (R) task.instanceOf(this);
    }
    Context context = Vertx.currentContext();
    Keeper keeper = context == null ? null : context.get(Keeper.class);
    if (keeper == null) {
      throw new IllegalStateException(
          "Resource.get() works only on a task's thread, and in the task's Vert.x callbacks.");
    }
    return (R) keeper.instanceOf(this);
  }
}
