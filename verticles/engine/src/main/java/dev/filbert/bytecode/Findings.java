package dev.filbert.bytecode;

import dev.filbert.Pair;
import dev.filbert.bytecode.Thing.Input;
import dev.filbert.bytecode.Thing.Made;
import dev.filbert.column.Part;
import dev.filbert.column.Use;
import dev.filbert.serial.Immutability;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a function has been seen to look at, store and do. Order is ignored: a field holds all that
 * is ever put there, so the function is traced again until nothing that it read has grown.
 */
final class Findings {
  private static final int LONGEST_PATH = 24;

  final Use[] uses = {Use.SHELL, Use.SHELL};
  @Nullable String impurity;
  @Nullable String escape;
  boolean isStale;

  void impure(Spot spot, String deed) {
    if (impurity == null) {
      impurity = spot.line() + " " + deed;
      // Whatever can change may now hold anything.
      isStale = true;
    }
  }

  /** Notes a look at the class of a value or at whether it is null. */
  void touch(Things value) {
    for (Thing thing : value) {
      if (thing instanceof Input input) {
        use(input, Types.isValue(input.type()) ? Use.WHOLE : Use.SHELL);
      }
    }
  }

  /** Notes that all of a value may be looked at. The deed names it with {@code %s}. */
  void whole(Spot spot, Things value, String deed) {
    for (Thing thing : value) {
      if (thing instanceof Input input) {
        use(input, Use.WHOLE);
        if (escape == null && input.type().isRecord()) {
          escape = spot.line() + " " + deed.replace("%s", "the " + Types.nameOf(input.type()));
        }
      } else if (thing instanceof Made made && !made.isWhole) {
        made.isWhole = true;
        made.parts.values().forEach(part -> whole(spot, part, deed));
      }
    }
  }

  Things cast(Things value, Class<?> type) {
    touch(value);
    return value.flatMap(
        thing -> {
          if (type.isAssignableFrom(thing.type()) || thing.type() == Void.class) {
            return Things.of(thing);
          } else if (thing instanceof Input input) {
            return Things.of(new Input(input.argument(), input.path(), type));
          } else if (thing instanceof Thing.Other) {
            return Things.other(type);
          }
          boolean isExact = Types.isUsers(thing.type()) && !thing.type().isInterface();
          return isExact ? Things.NONE : Things.of(thing);
        });
  }

  /** The value in a box of this class. It stays what it was unless it had to be widened. */
  Things box(Things value, Class<?> box) {
    return value.flatMap(
        thing -> {
          if (thing.type() == box) {
            return Things.of(thing);
          }
          touch(Things.of(thing));
          return Things.other(box);
        });
  }

  Things partOf(Input input, Part part, Type type) {
    use(input, Use.SHELL);
    boolean nests = part.equals(Part.ELEMENT) || part.owner().equals(Pair.class.getName());
    if (input.path().size() == LONGEST_PATH || (!nests && input.path().contains(part))) {
      use(input, Use.WHOLE);
      return Things.other(type);
    }
    List<Part> path = new ArrayList<>(input.path());
    path.add(part);
    return Things.of(new Input(input.argument(), path, type));
  }

  Things partOf(Made made, Part part) {
    made.partsRead.add(part);
    return made.parts.getOrDefault(part, Things.NONE);
  }

  Things read(Spot spot, Thing owner, Field field) {
    Part part = Part.of(field.getDeclaringClass(), field.getName());
    Things unknown = Things.other(field.getGenericType());
    boolean isFinal = Modifier.isFinal(field.getModifiers());
    Things changed = isFinal || impurity == null ? Things.NONE : unknown;
    boolean isOfEnum = Enum.class.isAssignableFrom(field.getDeclaringClass());
    if (isOfEnum && !isFinal) {
      impure(spot, "reads the field " + field.getName() + " of an enum, which may change");
    }
    if (owner.type() == Void.class) {
      return Things.NONE;
    } else if (owner instanceof Made made) {
      Things initial = field.getType().isPrimitive() ? unknown : Things.of(Known.NULL);
      return partOf(made, part).or(changed).or(made.type().isRecord() ? Things.NONE : initial);
    } else if (owner instanceof Input input && field.getDeclaringClass().isRecord()) {
      return partOf(input, part, field.getGenericType());
    } else if (owner instanceof Known known) {
      Known held = Known.read(field, known.value());
      if (held != null && (!isOfEnum || Immutability.holdsFor(held.value()))) {
        return Things.of(held).or(changed);
      }
      impure(spot, "reads the field " + field.getName() + ", which may differ on each executor");
    }
    whole(spot, Things.of(owner), "reads a field of %s");
    return unknown;
  }

  void write(Spot spot, Things owners, Part part, Things value) {
    for (Thing owner : owners) {
      if (owner instanceof Made made && made.mayBeChanged) {
        put(spot, made, part, value);
      } else if (owner.type() != Void.class) {
        whole(spot, value.or(Things.of(owner)), "stores %s");
        impure(spot, "changes something that outlives the call");
      }
    }
  }

  void put(Spot spot, Made made, Part part, Things value) {
    Things before = made.parts.getOrDefault(part, Things.NONE);
    Things after = before.or(value);
    made.parts.put(part, after);
    isStale |= after.size() > before.size() && made.partsRead.contains(part);
    if (made.isWhole) {
      whole(spot, value, "stores %s");
    }
  }

  void use(Input input, Use use) {
    Use known = uses[input.argument()];
    for (Part part : input.path()) {
      known = known == null ? null : known.of(part);
    }
    if (known == null || (use.isWhole() && !known.isWhole())) {
      uses[input.argument()] = uses[input.argument()].and(Use.at(input.path(), use));
    }
  }
}
