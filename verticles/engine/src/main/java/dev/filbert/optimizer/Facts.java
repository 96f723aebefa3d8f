package dev.filbert.optimizer;

import dev.filbert.bytecode.Behaviour;
import dev.filbert.column.Use;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Lineage;
import dev.filbert.plan.Routing;
import dev.filbert.plan.Sorts;
import dev.filbert.plan.Transforms;
import dev.filbert.serial.Frozen;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the bytecode proves of a step's functions.
 *
 * @param functions in the order that the step names them; too few if it could not be read
 * @param obstacle why something was not proved, for {@code explain()}
 */
public record Facts(List<Behaviour> functions, boolean isPure, @Nullable String obstacle) {
  private static final Facts NO_FUNCTION = new Facts(List.of(), true, null);

  /** It reads class files, and may block. It never fails. */
  public static Facts of(Lineage step) {
    Call call = step.call();
    Object work = step instanceof Lineage.Transformed it ? it.operator() : step;
    if (work instanceof Transforms.Map it) {
      return of(call, it.function());
    } else if (work instanceof Transforms.KeyBy it) {
      return of(call, it.key());
    } else if (work instanceof Transforms.MapValues it) {
      return of(call, it.function());
    } else if (work instanceof Transforms.Filter it) {
      return of(call, it.condition());
    } else if (work instanceof Transforms.MapMulti it) {
      return of(call, it.function());
    } else if (work instanceof Sorts.Groups it) {
      return of(call, it.key());
    } else if (work instanceof Sorts.Pairs it) {
      return of(call, it.order().custom());
    } else if (work instanceof Transforms.FlatMap it) {
      return new Facts(
          of(call, it.function()).functions, false, "what it returns may run any code");
    } else if (work instanceof Transforms.MapPartitions) {
      return new Facts(List.of(), false, "it sees whole partitions");
    } else if (work instanceof Lineage.Aggregated it) {
      return of(call, it.functions().add(), it.functions().merge(), it.functions().create());
    } else if (work instanceof Lineage.Ranged it) {
      return of(call, it.order().custom());
    } else if (work instanceof Lineage.Partitioned it && it.routing() instanceof Routing.Custom) {
      return new Facts(List.of(), false, "it has a partitioner of its own");
    }
    return NO_FUNCTION;
  }

  static Facts of(Call call, @Nullable Frozen<?>... frozen) {
    List<Behaviour> functions = new ArrayList<>();
    boolean pure = true;
    String obstacle = null;
    for (Frozen<?> function : frozen) {
      if (function != null) {
        Behaviour behaviour;
        try {
          behaviour = Behaviour.of(call.thaw(function));
        } catch (RuntimeException | LinkageError e) {
          return new Facts(List.of(), false, "its function cannot be decoded here");
        }
        functions.add(behaviour);
        pure &= behaviour.isPure();
        obstacle = obstacle == null ? behaviour.obstacle() : obstacle;
      }
    }
    return new Facts(functions, pure, obstacle);
  }

  /** What one of the functions looks at in an argument, for this use of its result. */
  Use useOf(int function, int argument, Use ofResult) {
    return function < functions.size()
        ? functions.get(function).useOf(argument, ofResult)
        : Use.WHOLE;
  }
}
