package dev.filbert.executor;

import dev.filbert.concurrent.Contexts;
import dev.filbert.concurrent.RunResources;
import dev.filbert.plan.PermanentFailure;
import dev.filbert.plan.ResourceHandle;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** One run's resources on one executor. Thread-safe. */
final class OpenResources implements ResourceHandle.Keeper {
  private static final long CLOSE_SECONDS = 10;

  private final Map<String, Once<Object>> instances = new ConcurrentHashMap<>();
  private final RunResources toClose = new RunResources();

  /** For a task's thread. */
  Object open(ResourceHandle<?> resource, Context detached) throws Exception {
    return instances
        .computeIfAbsent(resource.key(), key -> new Once<>())
        .get(() -> openFirst(resource, detached));
  }

  /** For a callback, which cannot wait for one to open. */
  @Override
  public Object instanceOf(ResourceHandle<?> resource) {
    Once<Object> once = instances.get(resource.key());
    Object instance = once == null ? null : once.peek();
    if (instance == null) {
      throw new PermanentFailure(
          "A callback cannot open a resource. Call its get() on the task's thread first.");
    }
    return instance;
  }

  boolean isEmpty() {
    return instances.isEmpty();
  }

  /** Blocks. */
  void close() {
    toClose.close();
  }

  private Object openFirst(ResourceHandle<?> resource, Context detached) throws Exception {
    ClientScope scope = ClientScope.open(detached);
    scope.context().put(ResourceHandle.Keeper.class, this);
    Runnable leave = Contexts.enter(scope.context());
    try {
      Object instance = resource.opener().open();
      if (instance == null) {
        throw new PermanentFailure("The function passed to resource() returned null.");
      }
      toClose.add(scope::close);
      toClose.add(() -> closeInstance(instance, scope));
      return instance;
    } catch (Throwable e) {
      scope.close();
      throw e;
    } finally {
      leave.run();
    }
  }

  /** Vert.x's clients share no type that has their {@code close()}. */
  private static void closeInstance(Object instance, ClientScope scope) throws Exception {
    Runnable leave = Contexts.enter(scope.context());
    try {
      if (instance instanceof AutoCloseable closeable) {
        closeable.close();
        return;
      }
      if (instance.equals(scope.context().owner())) {
        return; // The executor's own Vert.x.
      }
      Method close = instance.getClass().getMethod("close");
      if (close.trySetAccessible() && close.invoke(instance) instanceof Future<?> closing) {
        closing.await(CLOSE_SECONDS, TimeUnit.SECONDS);
      }
    } catch (NoSuchMethodException e) {
      // It has nothing to close.
    } finally {
      leave.run();
    }
  }
}
