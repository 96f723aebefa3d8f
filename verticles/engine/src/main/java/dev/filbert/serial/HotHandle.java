package dev.filbert.serial;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * A method handle that is built once it has been asked for often. Building one takes milliseconds,
 * which a short job would never earn back.
 */
final class HotHandle {
  static final int HOT_USES = 100_000;

  /** Builds the handle. */
  interface Recipe {
    MethodHandle build() throws ReflectiveOperationException;
  }

  private final Recipe recipe;

  // Threads may race: that loses a count, or builds an equal handle twice.
  private int uses;
  private @Nullable MethodHandle handle;

  HotHandle(Recipe recipe) {
    this.recipe = recipe;
  }

  /** The handle, or null while the caller should use reflection. */
  @Nullable MethodHandle get() {
    MethodHandle built = handle;
    return built != null || ++uses < HOT_USES ? built : build();
  }

  private MethodHandle build() {
    try {
      MethodHandle built = recipe.build();
      handle = built;
      return built;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot build a method handle", e);
    }
  }
}
