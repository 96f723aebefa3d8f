package dev.filbert.bytecode;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.Formattable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.BaseStream;

/** Follows the JDK back into the user's {@code toString}, {@code hashCode} and the like. */
final class Callbacks {
  private static final Invocation TO_STRING =
      Invocation.virtual(Object.class, "toString", "()Ljava/lang/String;");
  private static final Invocation HASH_CODE = Invocation.virtual(Object.class, "hashCode", "()I");
  private static final Invocation EQUALS =
      Invocation.virtual(Object.class, "equals", "(Ljava/lang/Object;)Z");
  private static final Invocation COMPARE_TO =
      Invocation.virtual(Comparable.class, "compareTo", "(Ljava/lang/Object;)I");

  private final Calls calls;

  /** What is being shown, since a type may hold itself. */
  private final Set<List<Object>> open = new HashSet<>();

  /** How many hashes are being taken only to find something, so that any consistent one will do. */
  private int lookups;

  Callbacks(Calls calls) {
    this.calls = calls;
  }

  /**
   * Notes that the JDK gets all of a value.
   *
   * @param purpose {@code toString} or {@code hashCode} if that result may be seen, or else {@code
   *     equals}, which stands for finding and ordering. A value of unknown class is trusted with
   *     only that, which the engine asks of any key whenever it likes.
   */
  void show(Spot spot, Things value, String purpose, String deed) {
    calls.found.whole(spot, value, deed);
    String wanted = lookups > 0 && purpose.equals("hashCode") ? "equals" : purpose;
    for (Thing given : value) {
      Thing thing = given instanceof Thing.Input input ? new Thing.Other(input.declared()) : given;
      List<Object> key = List.of(thing, wanted);
      if (open.add(key)) {
        show(spot, thing, wanted, deed);
        open.remove(key);
      }
    }
  }

  /** What a record's own {@code toString}, {@code hashCode} or {@code equals} does. */
  void showParts(Spot spot, Things value, Class<?> record, String purpose) {
    String deed = purpose.equals("toString") ? "prints %s" : "compares or hashes %s";
    calls.found.whole(spot, value, deed);
    for (Field field : record.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        Things records = calls.found.cast(value, record);
        Things parts =
            records.flatMap(
                it -> it.type() == record ? calls.found.read(spot, it, field) : Things.NONE);
        show(spot, parts, purpose, deed);
      }
    }
  }

  private void show(Spot spot, Thing thing, String purpose, String deed) {
    Class<?> type = thing.type();
    Things self = Things.of(thing);
    if (Types.isUsers(type) && !Formattable.class.isAssignableFrom(type)) {
      if (!purpose.equals("equals")) {
        calls.call(spot, purpose.equals("toString") ? TO_STRING : HASH_CODE, List.of(self));
      } else if (!Enum.class.isAssignableFrom(type)) {
        lookups++;
        calls.call(spot, HASH_CODE, List.of(self));
        calls.call(spot, EQUALS, List.of(self, Things.ANY));
        if (Comparable.class.isAssignableFrom(type)) {
          calls.call(spot, COMPARE_TO, List.of(self, Things.ANY));
        }
        lookups--;
      }
    } else if (holdsElements(type) && (!type.isArray() || purpose.equals("equals"))) {
      show(spot, calls.containers.elementsOf(spot, self), purpose, deed);
      Object known = thing instanceof Known at ? at.value() : null;
      Object order = known instanceof SortedMap<?, ?> map ? map.comparator() : null;
      order = known instanceof SortedSet<?> set ? set.comparator() : order;
      if (order != null) {
        calls.apply(spot, Comparator.class, Things.of(new Known(order)), Things.ANY);
      }
    } else {
      inherited(spot, type, purpose);
    }
  }

  /** For a method that the JDK supplies, and that may give away an object's address. */
  void inherited(Spot spot, Class<?> type, String purpose) {
    boolean isEnum = Enum.class.isAssignableFrom(type);
    boolean isSteady =
        switch (purpose) {
          case "hashCode" -> lookups > 0 || (Types.isValue(type) && !isEnum);
          case "toString" ->
              isEnum
                  || Types.isValue(type)
                  || type == Class.class
                  || Throwable.class.isAssignableFrom(type)
                  || CharSequence.class.isAssignableFrom(type);
          default -> true;
        };
    if (!isSteady) {
      calls.found.impure(spot, "calls " + Types.nameOf(type) + "." + purpose);
    }
  }

  static boolean holdsElements(Class<?> type) {
    return type.isArray()
        || type == Optional.class
        || Iterable.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type)
        || Map.Entry.class.isAssignableFrom(type)
        || BaseStream.class.isAssignableFrom(type);
  }
}
