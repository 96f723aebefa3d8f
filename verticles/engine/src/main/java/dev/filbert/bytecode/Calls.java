package dev.filbert.bytecode;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;

import dev.filbert.Accumulator;
import dev.filbert.Broadcast;
import dev.filbert.DoubleAccumulator;
import dev.filbert.LongAccumulator;
import dev.filbert.TaskContext;
import dev.filbert.bytecode.Thing.Made;
import dev.filbert.column.Composed;
import dev.filbert.column.Part;
import dev.filbert.spi.Vouched;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Finds what each call runs, and follows it there. */
final class Calls {
  private static final int DEEPEST = 24;
  private static final int MOST_STEPS = 100_000;

  private static final List<Class<?>> OF_THE_TASK =
      List.of(TaskContext.class, Accumulator.class, LongAccumulator.class, DoubleAccumulator.class);

  final Findings found;
  final Statics statics;
  final Library library = new Library(this);
  final Containers containers = new Containers(this);
  final Callbacks callbacks = new Callbacks(this);

  /** Stands for a {@code MultiMapper}'s consumer, and holds what that is given. */
  final Made emitter = new Made(Consumer.class, true);

  private int steps;
  private int nesting;

  Calls(Findings found, Statics statics) {
    this.found = found;
    this.statics = statics;
  }

  void spend() {
    if (++steps > MOST_STEPS) {
      throw new Spot.TooLarge();
    }
  }

  /** Gives what the call may return. */
  Things call(Spot spot, Invocation call, List<Things> arguments) {
    spend();
    if (++nesting > 4 * DEEPEST) {
      throw new Spot.TooLarge();
    }
    Things result;
    if (OF_THE_TASK.contains(call.owner())) {
      result = unknown(spot, call.toString(), arguments);
    } else if (Vouched.class.isAssignableFrom(call.owner())) {
      arguments.forEach(argument -> found.whole(spot, argument, "passes %s to " + call));
      result = Things.other(call.type().returnType());
    } else if (call.isDispatched()) {
      found.touch(arguments.get(0));
      result = arguments.get(0).flatMap(receiver -> dispatch(spot, call, receiver, arguments));
    } else {
      result = run(spot, call, call.owner(), arguments);
    }
    nesting--;
    return result;
  }

  /** Calls a function of this interface, with the same things for each of its parameters. */
  Things apply(Spot spot, Class<?> type, Things function, Things argument) {
    Invocation call = Invocation.ofFunction(type);
    List<Things> arguments = new ArrayList<>(List.of(function));
    while (arguments.size() < call.type().parameterCount()) {
      arguments.add(argument);
    }
    return call(spot, call, arguments);
  }

  Things unknown(Spot spot, String callee, List<Things> arguments) {
    arguments.forEach(argument -> found.whole(spot, argument, "passes %s to " + callee));
    String deed = "calls " + callee;
    for (Things argument : arguments) {
      for (Thing thing : argument) {
        if (thing instanceof Thing.Input && thing.type().isRecord()) {
          deed = "passes the " + Types.nameOf(thing.type()) + " to " + callee;
        }
      }
    }
    found.impure(spot, deed);
    return Things.ANY;
  }

  /** Makes a lambda, which holds what it captures as its parts. */
  Things close(Spot spot, Lambda<Things> lambda) {
    Made made = spot.make(Lambda.class, lambda.method().owner(), false);
    made.lambda = lambda;
    for (int i = 0; i < lambda.captured().size(); i++) {
      found.put(spot, made, capture(i), lambda.captured().get(i));
    }
    return Things.of(made);
  }

  private Things dispatch(Spot spot, Invocation call, Thing receiver, List<Things> given) {
    List<Things> arguments = new ArrayList<>(given);
    arguments.set(0, Things.of(receiver));
    Class<?> type = receiver.type();
    if (type == Void.class) {
      return Things.NONE;
    } else if (receiver.equals(emitter)) {
      if (!call.name().equals("accept")) {
        return unknown(spot, call.toString(), arguments);
      }
      found.put(spot, emitter, Part.ELEMENT, arguments.get(1));
      return Things.NONE;
    } else if (call.name().equals("value")
        && (type == Broadcast.class || type.getName().equals("dev.filbert.plan.BroadcastHandle"))) {
      return Things.ANY;
    }
    List<Things> captured = new ArrayList<>();
    Lambda<?> lambda = null;
    if (receiver instanceof Made made && made.lambda != null) {
      lambda = made.lambda;
      for (int i = 0; i < lambda.captured().size(); i++) {
        captured.add(found.partOf(made, capture(i)));
      }
    } else if (receiver instanceof Known known && known.value() != null) {
      statics.meet(known);
      Lambda<Known> described = Lambda.of(known.value());
      if (described != null) {
        lambda = described;
        described.captured().forEach(value -> captured.add(Things.of(value)));
      }
    }
    if (lambda != null) {
      return lambda.answers(call)
          ? enter(spot, lambda, captured, arguments)
          : run(spot, call, lambda.method().owner(), arguments);
    } else if (receiver instanceof Made || receiver instanceof Known) {
      return run(spot, call, type, arguments);
    }
    return runInAny(
        spot, call, call.owner().isAssignableFrom(type) ? type : call.owner(), arguments);
  }

  /** For a receiver of this class or of any below it. */
  private Things runInAny(Spot spot, Invocation call, Class<?> type, List<Things> arguments) {
    Code code = Code.of(type, call);
    if (!Types.isUsers(type)
        || Modifier.isFinal(type.getModifiers())
        || (code != null && code.is(ACC_FINAL))) {
      return run(spot, call, type, arguments);
    } else if (!type.isSealed()) {
      return unknown(spot, call.toString(), arguments);
    }
    boolean isAbstract = Modifier.isAbstract(type.getModifiers());
    Things result = isAbstract ? Things.NONE : run(spot, call, type, arguments);
    for (Class<?> permitted : type.getPermittedSubclasses()) {
      List<Things> narrowed = new ArrayList<>(arguments);
      narrowed.set(0, found.cast(arguments.get(0), permitted));
      result = result.or(runInAny(spot, call, permitted, narrowed));
    }
    return result;
  }

  private Things run(Spot spot, Invocation call, Class<?> type, List<Things> arguments) {
    Code code = type.isArray() ? null : Code.of(type, call);
    if (code == null) {
      return library.call(spot, call, type, arguments);
    } else if (!code.canBeFollowed() || code.is(ACC_SYNCHRONIZED) || spot.depth == DEEPEST) {
      return unknown(spot, call.toString(), arguments);
    } else if (spot.timesInside(code) < 2 || Composed.class.isAssignableFrom(type)) {
      // Composed functions nest, but each calls only its own parts.
      return Tracer.trace(this, spot, code, arguments);
    }
    // No branch is ever ruled out, so with other plain values it can do nothing new.
    MethodType signature = call.type().wrap();
    if (!Types.isValue(signature.returnType())
        || !signature.parameterList().stream().allMatch(Types::isValue)) {
      return unknown(spot, call + " recursively", arguments);
    }
    arguments.forEach(found::touch);
    return Things.other(signature.returnType());
  }

  private Things enter(Spot spot, Lambda<?> lambda, List<Things> captured, List<Things> given) {
    Invocation target = lambda.target();
    MethodType wanted = target.type();
    List<Things> arguments = new ArrayList<>();
    if (target.isConstructor()) {
      arguments.add(Things.of(spot.make(target.owner(), target.owner(), true)));
    }
    arguments.addAll(captured);
    for (int i = 1; i < given.size(); i++) {
      Things argument = convert(given.get(i), lambda.type().parameterType(i - 1));
      arguments.add(convert(argument, wanted.parameterType(arguments.size())));
    }
    Things result = call(spot, target, arguments);
    if (target.isConstructor()) {
      return arguments.get(0);
    } else if (wanted.returnType().isPrimitive()) {
      result = found.box(result, Types.boxed(wanted.returnType()));
    }
    Class<?> promised = lambda.type().returnType();
    return promised.isPrimitive() || !promised.isAssignableFrom(Types.boxed(wanted.returnType()))
        ? convert(result, promised)
        : result;
  }

  private Things convert(Things value, Class<?> type) {
    if (!type.isPrimitive()) {
      return type == Object.class ? value : found.cast(value, type);
    }
    found.touch(value);
    return found.box(value, Types.boxed(type));
  }

  private static Part capture(int index) {
    return Part.of(Lambda.class, Integer.toString(index));
  }
}
