package dev.filbert.bytecode;

import dev.filbert.serial.Immutability;
import dev.filbert.serial.Shape;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.FieldInsnNode;

/** An object at hand: the function, what it captured, or a constant. No user's code compares it. */
record Known(@Nullable Object value) implements Thing, Operand {
  static final Known NULL = new Known(null);

  /** What a static field holds, or null if that may change. It may initialise the class. */
  static @Nullable Known constant(Field field) {
    Known held = mayBeConstant(field) ? read(field, null) : null;
    return held != null && (isTable(field) || Immutability.holdsFor(held.value)) ? held : null;
  }

  static boolean mayBeConstant(Field field) {
    Class<?> type = Types.boxed(field.getType());
    return Modifier.isFinal(field.getModifiers())
        && (isTable(field)
            || Types.isValue(type)
            || type.isEnum()
            || type.isRecord()
            || type == Optional.class
            || (type.isInterface()
                && (!Shape.isPlatform(type)
                    || type == Map.class
                    || Collection.class.isAssignableFrom(type))));
  }

  /** The compiler's tables for enums are arrays that nothing writes to. */
  private static boolean isTable(Field field) {
    return field.isSynthetic() && field.getType().isArray();
  }

  /** What the field holds now, or null if it is closed or may hold something else elsewhere. */
  static @Nullable Known read(Field field, @Nullable Object owner) {
    try {
      return !Modifier.isTransient(field.getModifiers()) && field.trySetAccessible()
          ? new Known(field.get(owner))
          : null;
    } catch (IllegalAccessException e) {
      return null;
    }
  }

  static Field fieldOf(FieldInsnNode access, Class<?> user) {
    Class<?> owner = Types.named(access.owner, user);
    Field found = declaredIn(owner, access.name);
    if (found == null) {
      throw new NoSuchFieldError(access.name);
    }
    return found;
  }

  private static @Nullable Field declaredIn(@Nullable Class<?> type, String name) {
    if (type == null) {
      return null;
    }
    try {
      return type.getDeclaredField(name);
    } catch (NoSuchFieldException inherited) {
      for (Class<?> implemented : type.getInterfaces()) {
        Field found = declaredIn(implemented, name);
        if (found != null) {
          return found;
        }
      }
      return declaredIn(type.getSuperclass(), name);
    }
  }

  @Override
  public Class<?> type() {
    return value == null ? Void.class : value.getClass();
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean equals(@Nullable Object other) {
    return other instanceof Known known
        && (value == known.value
            || (value != null && Types.isValue(type()) && value.equals(known.value)));
  }

  @Override
  public int hashCode() {
    return type().hashCode();
  }
}
