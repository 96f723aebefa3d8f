package dev.filbert;

import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;

/**
 * Named code that fills a run, so that it can be started with JSON alone. Programs are registered
 * with {@link Filbert#register} or found by {@link java.util.ServiceLoader}.
 */
@FunctionalInterface
public interface Program {
  /**
   * Does the work; the run ends as the returned future does. It is called on a plain thread of its
   * own, so it may {@code await()}. Cancelling the run interrupts it.
   */
  Future<?> execute(Run run, JsonObject args) throws Exception;

  /** The name to start it by. The default is the class's simple name. */
  default String name() {
    return getClass().getSimpleName();
  }

  /** One sentence for help and listings. */
  default String description() {
    return "";
  }

  /** The arguments to check before a run starts. A program that declares none accepts any. */
  default List<Parameter> parameters() {
    return List.of();
  }

  /**
   * Whether {@link #execute} may be called again from its start, after its node has died or for a
   * retry. Finished actions then return their recorded results, and no write is repeated. Anything
   * else that the program does, it does again.
   */
  default boolean resumable() {
    return false;
  }
}
