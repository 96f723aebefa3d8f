package dev.filbert.bytecode;

import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** All that a variable may hold. */
final class Things implements Iterable<Thing> {
  static final Things NONE = new Things(List.of());
  static final Things ANY = other(Object.class);
  private static final int MOST = 200;

  private final List<Thing> all;

  private Things(List<Thing> all) {
    this.all = all;
  }

  static Things of(Thing thing) {
    return new Things(List.of(thing));
  }

  static Things other(Type type) {
    return of(new Thing.Other(type instanceof Class<?> plain ? Types.boxed(plain) : type));
  }

  /** This very object, unless the other adds to it. */
  Things or(Things other) {
    if (all.isEmpty()) {
      return other.all.isEmpty() ? this : other;
    }
    List<Thing> both = new ArrayList<>(all);
    for (Thing thing : other) {
      if (!all.contains(thing)) {
        both.add(thing);
      }
    }
    if (both.size() > MOST) {
      throw new Spot.TooLarge();
    }
    return both.size() == all.size() ? this : new Things(both);
  }

  Things flatMap(Function<Thing, Things> each) {
    Things result = NONE;
    for (Thing thing : all) {
      result = result.or(each.apply(thing));
    }
    return result;
  }

  int size() {
    return all.size();
  }

  boolean isOnly(Thing thing) {
    return all.size() == 1 && all.contains(thing);
  }

  @Override
  public Iterator<Thing> iterator() {
    return all.iterator();
  }
}
