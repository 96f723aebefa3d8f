package dev.filbert.bytecode;

import dev.filbert.column.Guard;
import dev.filbert.column.Part;
import dev.filbert.column.Use;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a function's bytecode proves about it. {@link Guards} combines and makes guards. */
public final class Behaviour {
  private Behaviour() {}

  /** Blocks on class files. It never throws: what it cannot follow, it gives up on. */
  public static Behaviour of(Object function) {
    return new Behaviour();
  }

  public boolean isPure() {
    return false;
  }

  public Use useOf(int argument, Use ofResult) {
    return Use.WHOLE;
  }

  public @Nullable List<Part> originOf(List<Part> inResult) {
    return null;
  }

  public Guard guardAt(Function<List<Part>, @Nullable String> columnOf) {
    return Guard.OPEN;
  }

  public @Nullable String obstacle() {
    return "the function was not read";
  }
}
