package dev.filbert.bytecode;

import static org.objectweb.asm.Opcodes.ACC_FINAL;

import dev.filbert.bytecode.Operand.Column;
import dev.filbert.bytecode.Operand.Truth;
import dev.filbert.column.Guard;
import dev.filbert.column.Part;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the rows for which a pure condition may be true, by following its calls. */
final class Conditions {
  private static final int DEEPEST = 16;
  private static final int MOST_STEPS = 20_000;

  /** Static methods, and those with a receiver besides, that take a null without throwing. */
  private static final Set<String> TAKE_NULL =
      Types.words("equals equalsIgnoreCase isNull nonNull valueOf toString ofNullable append");

  /** Guards whose checks name each column by its index among the paths. */
  record Proof(Guard matches, Guard fails, List<List<Part>> paths) {
    Guard at(Function<List<Part>, @Nullable String> columnOf) {
      Guard matching = rename(matches, columnOf);
      Guard failing = rename(fails, columnOf);
      if (matching instanceof Guard.Open || failing instanceof Guard.Open) {
        return Guard.OPEN;
      }
      return Guards.membersOf(failing, false).isEmpty()
          ? matching
          : new Guards.OrFailing(matching, failing);
    }

    private Guard rename(Guard guard, Function<List<Part>, @Nullable String> columnOf) {
      return Guards.replaceChecks(
          guard,
          check -> {
            String column = columnOf.apply(paths.get(Integer.parseInt(check.column())));
            if (column == null) {
              return check.relation().equals(Check.IS_SEEN_NULL) ? Guards.CLOSED : Guard.OPEN;
            }
            return new Check(column, check.relation(), check.constant());
          });
    }
  }

  /** What some code gives, and the rows for which it is known to throw instead. */
  record Outcome(Operand value, Guard fails) {
    static final Outcome UNKNOWN = new Outcome(Operand.UNKNOWN, Guards.CLOSED);
  }

  private final List<List<Part>> paths = new ArrayList<>();
  private int steps;
  private int depth;

  private Conditions() {}

  /** Null if nothing can be proved. */
  static @Nullable Proof prove(Object condition, Invocation test) {
    Conditions conditions = new Conditions();
    try {
      Column row = conditions.column(List.of(), Object.class);
      Outcome outcome = conditions.call(test, List.of(new Known(condition), row));
      Truth truth = Comparisons.holds("!=", outcome.value, new Known(0));
      return new Proof(truth.yes(), outcome.fails, List.copyOf(conditions.paths));
    } catch (RuntimeException e) {
      return null;
    }
  }

  void spend(int work) {
    steps += work;
    if (steps > MOST_STEPS) {
      throw new Spot.TooLarge();
    }
  }

  Outcome call(Invocation call, List<Operand> arguments) {
    Class<?> type = call.owner();
    Operand first = arguments.isEmpty() ? Operand.UNKNOWN : arguments.get(0);
    boolean isExact = !call.isDispatched();
    if (!isExact && first instanceof Known known && known.value() != null) {
      Lambda<Known> lambda = Lambda.of(known.value());
      if (lambda != null && lambda.answers(call)) {
        return enter(lambda, arguments);
      }
      type = lambda == null ? known.type() : lambda.method().owner();
      isExact = true;
    } else if (!isExact && first instanceof Column column && type.isAssignableFrom(column.type())) {
      type = column.type();
    }
    Code code = type.isArray() ? null : Code.of(type, call);
    Outcome outcome = Outcome.UNKNOWN;
    if (code == null && (!Types.isUsers(call.owner()) || call.owner().isEnum())) {
      outcome = library(call, arguments);
    } else if (code != null
        && (isExact || Modifier.isFinal(type.getModifiers()) || code.is(ACC_FINAL))
        && code.canBeFollowed()
        && code.method.tryCatchBlocks.isEmpty()
        && !call.isConstructor()
        && depth < DEEPEST) {
      depth++;
      outcome = Branches.follow(this, code, arguments);
      depth--;
    }
    return call.isStatic()
        ? outcome
        : new Outcome(outcome.value, Guards.or(ifNull(first), outcome.fails));
  }

  Outcome read(Operand owner, Field field) {
    Operand value = null;
    if (owner instanceof Known known) {
      value = Known.read(field, known.value());
    } else if (owner instanceof Column column && field.getDeclaringClass().isRecord()) {
      Part part = Part.of(field.getDeclaringClass(), field.getName());
      value = column(extended(column, part), Types.boxed(field.getType()));
    }
    return new Outcome(value == null ? Operand.UNKNOWN : value, ifNull(owner));
  }

  static Operand cast(Operand value, Class<?> type) {
    return value instanceof Column column && !type.isAssignableFrom(column.type())
        ? column.as(type)
        : value;
  }

  private Outcome enter(Lambda<Known> lambda, List<Operand> given) {
    Invocation target = lambda.target();
    MethodType wanted = target.type();
    List<Operand> arguments = new ArrayList<>(lambda.captured());
    if (target.isConstructor()) {
      return Outcome.UNKNOWN;
    }
    Guard fails = Guards.CLOSED;
    for (int i = 1; i < given.size(); i++) {
      Class<?> from = Types.boxed(lambda.type().parameterType(i - 1));
      Class<?> to = wanted.parameterType(arguments.size());
      boolean widens = to.isPrimitive() && Types.boxed(to) != from;
      fails = to.isPrimitive() ? Guards.or(fails, ifNull(given.get(i))) : fails;
      arguments.add(widens ? Operand.UNKNOWN : cast(narrowed(given.get(i), from), from));
    }
    Outcome outcome = call(target, arguments);
    Class<?> from = Types.boxed(wanted.returnType());
    Class<?> to = lambda.type().returnType();
    boolean widens = to.isPrimitive() && Types.boxed(to) != from && from != Object.class;
    fails =
        to.isPrimitive() && !wanted.returnType().isPrimitive()
            ? Guards.or(fails, ifNull(outcome.value))
            : fails;
    return new Outcome(
        widens ? Operand.UNKNOWN : cast(narrowed(outcome.value, from), Types.boxed(to)),
        Guards.or(fails, outcome.fails));
  }

  /** An int that stands for a smaller primitive must not be taken for an {@code Integer}. */
  private static Operand narrowed(Operand value, Class<?> box) {
    return value instanceof Known known && Types.isBox(box) && known.type() != box
        ? new Known(Folding.as(MethodType.methodType(box).unwrap().returnType(), known))
        : value;
  }

  private Outcome library(Invocation call, List<Operand> arguments) {
    Operand value = Folding.returnedBy(call, arguments);
    if (value != null || arguments.isEmpty()) {
      return new Outcome(value == null ? Operand.UNKNOWN : value, Guards.CLOSED);
    }
    Operand first = arguments.get(0);
    Class<?> owner = call.owner();
    String name = call.name();
    Guard fails = Guards.CLOSED;
    for (Operand argument : arguments) {
      fails = TAKE_NULL.contains(name) ? fails : Guards.or(fails, ifNull(argument));
    }
    if (arguments.size() == 1 && Types.isBox(owner) && Library.isBoxing(call)) {
      value = cast(first, owner);
    } else if (owner == Objects.class && name.equals("requireNonNull")) {
      value = first;
    } else if (owner == Optional.class
        && first instanceof Column column
        && (name.equals("get") || name.equals("orElseThrow"))) {
      value = new Column(column.name(), extended(column, Part.ELEMENT), Object.class);
      fails = new Check(column.name(), Check.IS_SEEN_NULL, null);
    } else {
      value = Comparisons.of(call, arguments);
    }
    return new Outcome(value == null ? Operand.UNKNOWN : value, fails);
  }

  private static Guard ifNull(Operand value) {
    return value instanceof Column column && column.type() != Optional.class
        ? new Check(column.name(), Check.IS_SEEN_NULL, null)
        : Guards.CLOSED;
  }

  private Column column(List<Part> path, Class<?> type) {
    if (!paths.contains(path)) {
      paths.add(path);
    }
    return new Column(Integer.toString(paths.indexOf(path)), path, type);
  }

  private static List<Part> extended(Column column, Part part) {
    List<Part> path = new ArrayList<>(column.path());
    path.add(part);
    return List.copyOf(path);
  }
}
