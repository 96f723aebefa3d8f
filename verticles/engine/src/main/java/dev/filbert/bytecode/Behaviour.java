package dev.filbert.bytecode;

import dev.filbert.column.Guard;
import dev.filbert.column.Part;
import dev.filbert.column.Use;
import dev.filbert.function.Action;
import dev.filbert.function.Combiner;
import dev.filbert.function.Condition;
import dev.filbert.function.Mapper;
import dev.filbert.function.MultiMapper;
import dev.filbert.function.Ordering;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a function's bytecode proves about it. It is immutable, and does not hold the function. To
 * combine guards or to make one from bounds, see {@link Guards#all} and {@link Guards#between}.
 */
public final class Behaviour {
  private static final List<Class<?>> KINDS =
      List.of(
          Mapper.class,
          Condition.class,
          Combiner.class,
          MultiMapper.class,
          Action.class,
          Ordering.class);

  private static final int MOST_REMEMBERED = 32;

  /** By what a lambda captures. Each map is held by a class of the user's, and goes with it. */
  private static final ClassValue<Map<List<Object>, Behaviour>> REMEMBERED =
      new ClassValue<>() {
        @Override
        protected Map<List<Object>, Behaviour> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private final boolean isPure;
  private final List<Use> uses;
  private final Outline result;
  private final Conditions.@Nullable Proof proof;
  private final @Nullable String obstacle;

  private Behaviour(
      boolean isPure,
      List<Use> uses,
      Outline result,
      Conditions.@Nullable Proof proof,
      @Nullable String obstacle) {
    this.isPure = isPure;
    this.uses = uses;
    this.result = result;
    this.proof = proof;
    this.obstacle = obstacle;
  }

  /** Blocks on class files. It never throws: what it cannot follow, it gives up on. */
  public static Behaviour of(Object function) {
    Map<List<Object>, Behaviour> remembered = null;
    List<Object> key = new ArrayList<>();
    Behaviour behaviour;
    try {
      Class<?> home = identify(function, function.getClass(), key);
      remembered = home == null ? null : REMEMBERED.get(home);
      behaviour = remembered == null ? null : remembered.get(key);
      if (behaviour != null) {
        return behaviour;
      }
      behaviour = analyse(function);
    } catch (RuntimeException | LinkageError | StackOverflowError | AssertionError e) {
      String reason = e instanceof Spot.TooLarge ? e.getMessage() : e.toString();
      List<Use> whole = List.of(Use.WHOLE, Use.WHOLE);
      behaviour =
          new Behaviour(
              false, whole, Outline.EMPTY, null, "The function cannot be followed: " + reason);
    }
    if (remembered != null) {
      if (remembered.size() >= MOST_REMEMBERED) {
        remembered.clear();
      }
      remembered.put(key, behaviour);
    }
    return behaviour;
  }

  /** Whether calls may be skipped, repeated or run ahead. A pure function may still throw. */
  public boolean isPure() {
    return isPure;
  }

  /**
   * What of an argument may be looked at, given what is looked at in the result, or in what a
   * {@code MultiMapper} emits. It holds for impure functions too. A record whose {@link
   * Part#ELEMENT} is used is an {@code Iterable} with code of its own, and must be kept whole.
   */
  public Use useOf(int argument, Use ofResult) {
    return uses.get(argument).and(result.useOf(argument, ofResult));
  }

  /** The path in the first argument whose value this part of the result always is, or null. */
  public @Nullable List<Part> originOf(List<Part> inResult) {
    return result.originOf(inResult);
  }

  /**
   * For a pure condition, a guard that fails only for rows that it rejects.
   *
   * @param columnOf the table's component that a path in the argument is, or null if it is none
   */
  public Guard guardAt(Function<List<Part>, @Nullable String> columnOf) {
    return proof == null ? Guard.OPEN : proof.at(columnOf);
  }

  /** Where and why it is impure or lets an argument escape, or null if it does neither. */
  public @Nullable String obstacle() {
    return obstacle;
  }

  private static Behaviour analyse(Object function) {
    List<Class<?>> kinds = new ArrayList<>(KINDS);
    kinds.removeIf(kind -> !kind.isInstance(function));
    if (kinds.size() != 1) {
      throw new IllegalArgumentException("it is not a function of exactly one kind");
    }
    Invocation call = Invocation.ofFunction(kinds.get(0));
    Findings found = new Findings();
    Calls calls = new Calls(found, new Statics(found));
    boolean emits = function instanceof MultiMapper;
    List<Things> arguments = new ArrayList<>(List.of(Things.of(new Known(function))));
    for (int i = 0; i < call.type().parameterCount() - 1; i++) {
      arguments.add(
          Things.of(emits && i == 1 ? calls.emitter : new Thing.Input(i, List.of(), Object.class)));
    }
    Spot start = new Spot(null, null, null);
    Outline result;
    do {
      found.isStale = false;
      Things returned = calls.call(start, call, arguments);
      if (emits) {
        returned = found.partOf(calls.emitter, Part.ELEMENT);
        returned = calls.emitter.isWhole ? returned.or(Things.ANY) : returned;
      } else if (call.type().returnType().isPrimitive()) {
        found.touch(returned);
      }
      result = Outline.of(calls, start, returned);
    } while (found.isStale);
    boolean isPure = found.impurity == null;
    return new Behaviour(
        isPure,
        List.of(found.uses),
        result,
        isPure && function instanceof Condition ? Conditions.prove(function, call) : null,
        isPure ? found.escape : found.impurity);
  }

  /**
   * Lists the classes and plain values that make up a lambda.
   *
   * @return the class among them whose loader sees all the others, or null if there is none, or if
   *     the lambda captures anything else
   */
  private static @Nullable Class<?> identify(
      @Nullable Object value, Class<?> home, List<Object> key) {
    if (value == null || Types.isValue(value.getClass())) {
      key.add(new Known(value));
      return value instanceof String text && text.length() > 1000 ? null : home;
    }
    Class<?> type = value.getClass();
    boolean isHomeEngines = home.getClassLoader() == Behaviour.class.getClassLoader();
    if (!type.isHidden() || !(isHomeEngines || type.getClassLoader() == home.getClassLoader())) {
      return null;
    }
    key.add(type);
    Class<?> result = type;
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        Known captured = Known.read(field, value);
        result =
            result == null || captured == null ? null : identify(captured.value(), result, key);
      }
    }
    return result;
  }
}
