package dev.filbert.bytecode;

import dev.filbert.bytecode.Thing.Input;
import dev.filbert.bytecode.Thing.Made;
import dev.filbert.column.Part;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Spliterator;
import java.util.stream.BaseStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The methods of optionals, lists and streams that pass elements on without looking into them. */
final class Containers {
  private static final int MOST_KNOWN = 16;
  private static final Invocation ITERATOR =
      Invocation.virtual(Iterable.class, "iterator", "()Ljava/util/Iterator;");
  private static final Invocation HAS_NEXT = Invocation.virtual(Iterator.class, "hasNext", "()Z");
  private static final Invocation NEXT =
      Invocation.virtual(Iterator.class, "next", "()Ljava/lang/Object;");

  private final Calls calls;

  Containers(Calls calls) {
    this.calls = calls;
  }

  /** What the call gives, or null if it is none of these methods. */
  @Nullable Things call(Spot spot, Invocation call, Class<?> type, List<Things> arguments) {
    if (call.isStatic()) {
      return create(spot, call, arguments);
    }
    Things self = arguments.get(0);
    boolean isList =
        type == ArrayList.class || type == LinkedList.class || type == ArrayDeque.class;
    if (isList && isOwn(self) && fill(spot, call, arguments)) {
      return Things.other(Boolean.class);
    }
    boolean isCursor =
        Iterator.class.isAssignableFrom(type) || BaseStream.class.isAssignableFrom(type);
    // To advance a cursor is to change it.
    if (isCursor
        ? !isMade(self)
        : type != Optional.class && !Iterable.class.isAssignableFrom(type)) {
      return null;
    }
    Class<?> returned = call.type().returnType();
    Things last = arguments.get(arguments.size() - 1);
    return switch (call.name() + "/" + (arguments.size() - 1)) {
      case "size/0", "isEmpty/0", "isPresent/0", "hasNext/0", "count/0" -> {
        // A use of elements tells a record that is a collection from one that is only passed on.
        calls.found.touch(type == Optional.class ? Things.NONE : elementsOf(spot, self));
        yield Things.other(returned);
      }
      case "get/0", "orElseThrow/0", "next/0", "getFirst/0", "getLast/0" -> elementsOf(spot, self);
      case "get/1" -> touched(arguments, elementsOf(spot, self));
      case "orElse/1" -> elementsOf(spot, self).or(last);
      case "orElseGet/1" -> elementsOf(spot, self).or(applyToEach(spot, call, arguments));
      case "iterator/0", "spliterator/0", "stream/0", "toList/0", "findFirst/0", "boxed/0" ->
          holder(spot, returned, elementsOf(spot, self));
      case "limit/1", "skip/1", "subList/2" ->
          touched(arguments, holder(spot, returned, elementsOf(spot, self)));
      case "forEach/1", "ifPresent/1", "anyMatch/1", "allMatch/1", "noneMatch/1" -> {
        calls.found.touch(applyToEach(spot, call, arguments));
        yield Things.other(returned);
      }
      case "filter/1", "takeWhile/1", "dropWhile/1" -> {
        calls.found.touch(applyToEach(spot, call, arguments));
        yield holder(spot, returned, elementsOf(spot, self));
      }
      case "map/1", "mapToInt/1", "mapToLong/1", "mapToDouble/1", "mapToObj/1" ->
          holder(spot, returned, applyToEach(spot, call, arguments));
      case "flatMap/1" -> {
        Things inner = applyToEach(spot, call, arguments);
        yield type == Optional.class || isMade(inner)
            ? holder(spot, returned, elementsOf(spot, inner))
            : null;
      }
      default -> null;
    };
  }

  /** The elements of containers of any kind. A map's are its keys and its values. */
  Things elementsOf(Spot spot, Things containers) {
    return containers.flatMap(container -> elementsOf(spot, container));
  }

  /** A new container that cannot be changed. Many refuse nulls, so its elements are touched. */
  Things holder(Spot spot, Class<?> type, Things elements) {
    Made made = spot.make(List.of(type), type, type.isArray());
    calls.found.touch(elements);
    calls.found.put(spot, made, Part.ELEMENT, elements);
    return Things.of(made);
  }

  static boolean isOwn(Things value) {
    for (Thing thing : value) {
      if (thing.type() != Void.class && !(thing instanceof Made made && made.mayBeChanged)) {
        return false;
      }
    }
    return true;
  }

  static boolean isMade(Things value) {
    for (Thing thing : value) {
      if (thing.type() != Void.class && !(thing instanceof Made)) {
        return false;
      }
    }
    return true;
  }

  /** Whether its elements come from code of the user's. */
  static boolean isComputed(Thing thing) {
    return Iterable.class.isAssignableFrom(thing.type())
        && (Types.isUsers(thing.type()) || (thing instanceof Made made && made.lambda != null));
  }

  private Things elementsOf(Spot spot, Thing container) {
    Findings found = calls.found;
    Class<?> type = container.type();
    Things changed = found.impurity == null || type == Optional.class ? Things.NONE : Things.ANY;
    if (type == Void.class) {
      return Things.NONE;
    } else if (isComputed(container)) {
      Things iterator = calls.call(spot, ITERATOR, List.of(Things.of(container)));
      found.touch(calls.call(spot, HAS_NEXT, List.of(iterator)));
      return calls.call(spot, NEXT, List.of(iterator));
    } else if (container instanceof Made made) {
      return found.partOf(made, Part.ELEMENT).or(changed);
    } else if (container instanceof Known known) {
      return elementsOf(known).or(changed);
    }
    Type declared =
        container instanceof Input input ? input.declared() : ((Thing.Other) container).declared();
    Type[] held =
        declared instanceof ParameterizedType generic
            ? generic.getActualTypeArguments()
            : new Type[] {type.isArray() ? type.getComponentType() : Object.class};
    if (container instanceof Input input
        && (type == Optional.class || Iterable.class.isAssignableFrom(type))) {
      return found.partOf(input, Part.ELEMENT, held[0]);
    }
    found.whole(spot, Things.of(container), "looks into %s");
    return Things.other(held[0]).or(Things.other(held[held.length - 1]));
  }

  private static Things elementsOf(Known container) {
    Object value = container.value();
    Collection<?> all = value instanceof Object[] array ? Arrays.asList(array) : null;
    all = value instanceof Collection<?> collection && isPlain(collection) ? collection : all;
    if (all == null || all.size() > MOST_KNOWN) {
      Class<?> type = container.type();
      return type.isArray() ? Things.other(type.getComponentType()) : Things.ANY;
    }
    Things elements = Things.NONE;
    for (Object element : all) {
      elements = elements.or(Things.of(new Known(element)));
    }
    return elements;
  }

  /** Whether a collection or a map finds its elements by {@code equals}, and wraps no other. */
  static boolean isPlain(Object container) {
    String name = container.getClass().getName();
    return (container instanceof Collection || container instanceof Map)
        && name.startsWith("java.util.")
        && switch (name.substring("java.util.".length())) {
          case "ArrayList", "Arrays$ArrayList", "HashSet", "LinkedHashSet", "HashMap" -> true;
          case "LinkedHashMap", "RegularEnumSet", "JumboEnumSet", "EnumMap" -> true;
          default -> name.startsWith("java.util.ImmutableCollections$");
        };
  }

  private @Nullable Things create(Spot spot, Invocation call, List<Things> arguments) {
    Class<?> owner = call.owner();
    boolean creates =
        switch (call.name()) {
          case "of", "ofNullable", "empty", "copyOf" ->
              owner == Optional.class || owner == List.class || owner == Stream.class;
          case "asList" -> owner == Arrays.class;
          case "singletonList", "emptyList" -> owner == Collections.class;
          case "stream" ->
              owner == StreamSupport.class
                  && call.type().parameterType(0) == Spliterator.class
                  && isMade(arguments.get(0))
                  && arguments.get(1).isOnly(new Known(0));
          default -> false;
        };
    if (!creates) {
      return null;
    }
    Things elements = Things.NONE;
    for (int i = 0; i < arguments.size(); i++) {
      Class<?> declared = call.type().parameterType(i);
      if (declared == Object.class) {
        elements = elements.or(arguments.get(i));
      } else if (!declared.isPrimitive()) {
        elements = elements.or(elementsOf(spot, arguments.get(i)));
      }
    }
    return holder(spot, call.type().returnType(), elements);
  }

  private boolean fill(Spot spot, Invocation call, List<Things> arguments) {
    boolean adds =
        switch (call.name()) {
          case "<init>", "add", "addAll", "addFirst", "addLast" -> true;
          default -> false;
        };
    for (int i = 1; adds && i < arguments.size(); i++) {
      Class<?> declared = call.type().parameterType(i);
      Things given = arguments.get(i);
      calls.found.touch(given);
      if (!declared.isPrimitive()) {
        Things added = declared == Object.class ? given : elementsOf(spot, given);
        calls.found.touch(added);
        calls.found.write(spot, arguments.get(0), Part.ELEMENT, added);
      }
    }
    return adds;
  }

  private Things applyToEach(Spot spot, Invocation call, List<Things> arguments) {
    Things elements = elementsOf(spot, arguments.get(0));
    return calls.apply(spot, call.type().parameterType(1), arguments.get(1), elements);
  }

  private Things touched(List<Things> arguments, Things result) {
    arguments.forEach(calls.found::touch);
    return result;
  }
}
