package dev.filbert.formats.row;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The declared type of a record component, or of what a list or map holds.
 *
 * @param optional whether the value is wrapped in an {@link Optional}
 * @param content the type of a list's elements or a map's values
 */
public record ValueType(
    Kind kind, Class<?> javaClass, boolean optional, @Nullable ValueType content) {
  public static ValueType of(Type type) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      if (generic.getRawType() == Optional.class) {
        ValueType inner = of(arguments[0]);
        return new ValueType(inner.kind, inner.javaClass, true, inner.content);
      } else if (generic.getRawType() == List.class) {
        return new ValueType(Kind.LIST, List.class, false, of(arguments[0]));
      } else if (generic.getRawType() == Map.class && arguments[0] == String.class) {
        return new ValueType(Kind.MAP, Map.class, false, of(arguments[1]));
      }
    } else if (type instanceof Class<?> plain && plain != List.class && plain != Map.class) {
      Optional<Kind> kind = Kind.of(MethodType.methodType(plain).wrap().returnType());
      if (kind.isPresent()) {
        return new ValueType(kind.get(), plain, false, null);
      }
    }
    String advice = type instanceof TypeVariable ? ". Use a record without type parameters" : "";
    throw new IllegalArgumentException(
        "its type, " + type.getTypeName() + ", cannot be stored" + advice);
  }

  public ValueType element() {
    return requireNonNull(content);
  }

  /** What the component holds for a value that was read, which is null if it was missing. */
  public @Nullable Object wrap(@Nullable Object value) {
    if (value == null && javaClass.isPrimitive()) {
      throw new BadValue(
          "the value is missing. To allow that, declare the component as %s rather than %s."
              .formatted(kind.javaClass.getSimpleName(), javaClass));
    }
    return optional ? Optional.ofNullable(value) : value;
  }

  public @Nullable Object unwrap(@Nullable Object held) {
    return held instanceof Optional<?> maybe ? maybe.orElse(null) : held;
  }

  public String name() {
    return javaClass.getSimpleName();
  }
}
