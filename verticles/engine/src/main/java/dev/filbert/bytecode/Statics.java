package dev.filbert.bytecode;

import dev.filbert.bytecode.Thing.Made;
import dev.filbert.column.Part;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows reads and writes of static fields. To read one initialises its class, which may have been
 * meant to happen later and in a task. So that is done only if it has happened already, or if the
 * initialiser is pure.
 */
final class Statics {
  private final Findings found;

  /** The class whose initialiser is being followed, for which its fields are like an object's. */
  private final @Nullable Class<?> starting;

  private final Made fields = new Made(Class.class, true);
  private final Map<Class<?>, Boolean> readable;

  Statics(Findings found) {
    this(found, null, new HashMap<>());
  }

  private Statics(Findings found, @Nullable Class<?> starting, Map<Class<?>, Boolean> readable) {
    this.found = found;
    this.starting = starting;
    this.readable = readable;
  }

  /** Notes that an object is at hand, so that its class has been initialised. */
  void meet(Known known) {
    Class<?> type = known.type();
    int lambda = type.isHidden() ? type.getName().indexOf("$$Lambda") : -1;
    Class<?> home = lambda < 0 ? type : Types.named(type.getName().substring(0, lambda), type);
    for (Class<?> at = home; at != null; at = at.getSuperclass()) {
      readable.put(at, true);
    }
  }

  Things read(Spot spot, Field field) {
    Things unknown = Things.other(field.getGenericType());
    Class<?> owner = field.getDeclaringClass();
    if (owner == starting) {
      return field.isEnumConstant() || field.getType().isPrimitive()
          ? unknown
          : found.partOf(fields, Part.of(owner, field.getName()));
    }
    boolean isLeft = Known.mayBeConstant(field) && !isReadable(owner);
    Known constant = isLeft ? null : Known.constant(field);
    if (constant != null) {
      return Things.of(constant);
    }
    String reason = isLeft ? "whose class has an impure initialiser" : "which may change";
    found.impure(spot, "reads the static field " + field.getName() + ", " + reason);
    return unknown;
  }

  void write(Spot spot, Field field, Things value) {
    if (field.getDeclaringClass() == starting) {
      found.put(spot, fields, Part.of(field.getDeclaringClass(), field.getName()), value);
    } else {
      found.whole(spot, value, "stores %s");
      found.impure(spot, "sets the static field " + field.getName());
    }
  }

  private boolean isReadable(@Nullable Class<?> type) {
    if (type == null || !Types.isUsers(type)) {
      return true;
    }
    // Classes that initialise each other find this answer, and are left alone.
    Boolean known = readable.putIfAbsent(type, false);
    if (known == null) {
      known = isReadable(type.getSuperclass()) && startsPurely(type);
      readable.put(type, known);
    }
    return known;
  }

  private boolean startsPurely(Class<?> type) {
    Code initialiser = Code.of(type, Invocation.virtual(type, "<clinit>", "()V"));
    if (initialiser == null || initialiser.owner != type) {
      return true;
    } else if (!initialiser.canBeFollowed()) {
      return false;
    }
    Findings inside = new Findings();
    Calls calls = new Calls(inside, new Statics(inside, type, readable));
    Spot start = new Spot(null, null, null);
    try {
      do {
        inside.isStale = false;
        Tracer.trace(calls, start, initialiser, List.of());
      } while (inside.isStale && inside.impurity == null);
    } catch (Spot.TooLarge e) {
      return false;
    }
    return inside.impurity == null;
  }
}
