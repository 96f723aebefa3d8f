package dev.filbert.bytecode;

import dev.filbert.Pair;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.AbstractInsnNode;

/** An instruction as one chain of calls reaches it. */
final class Spot {
  /** Ends an analysis that has passed one of its bounds. */
  static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1L;

    TooLarge() {
      super("it is too large", null, false, false);
    }
  }

  final int depth;
  private final @Nullable Spot caller;
  private final @Nullable Code code;
  private final @Nullable AbstractInsnNode instruction;
  private final Map<AbstractInsnNode, Spot> callees = new HashMap<>();
  private final Map<Object, Thing.Made> made = new HashMap<>();

  Spot(@Nullable Spot caller, @Nullable Code code, @Nullable AbstractInsnNode instruction) {
    this.depth = caller == null ? 0 : caller.depth + 1;
    this.caller = caller;
    this.code = code;
    this.instruction = instruction;
  }

  Spot enter(Code callee, AbstractInsnNode at) {
    Spot spot = callees.get(at);
    if (spot == null) {
      spot = new Spot(this, callee, at);
      callees.put(at, spot);
    }
    return spot;
  }

  /** The objects that are made here for one purpose. */
  Thing.Made make(Object purpose, Class<?> type, boolean mayBeChanged) {
    return made.computeIfAbsent(purpose, key -> new Thing.Made(type, mayBeChanged));
  }

  int timesInside(Code method) {
    return (method.equals(code) ? 1 : 0) + (caller == null ? 0 : caller.timesInside(method));
  }

  /** The user's own line, for a message. */
  String line() {
    if (caller == null || code == null || instruction == null) {
      return "The function";
    }
    String home = code.owner.getPackageName();
    boolean isEngines = home.equals("dev.filbert.dataset") || code.owner == Pair.class;
    return isEngines ? caller.line() : code.lineOf(instruction);
  }
}
