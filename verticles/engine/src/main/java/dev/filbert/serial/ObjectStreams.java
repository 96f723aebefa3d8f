package dev.filbert.serial;

import static java.util.Objects.requireNonNull;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.invoke.SerializedLambda;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Java serialisation, extended to the everyday types that are not {@link Serializable}. */
public final class ObjectStreams {
  private ObjectStreams() {}

  /** Serialises a value, or throws {@link CodecException}. */
  public static byte[] write(Object value) {
    try {
      return write(value, object -> {});
    } catch (IOException e) {
      throw new CodecException("Cannot serialise a " + value.getClass().getName(), e);
    }
  }

  static byte[] write(Object value, Consumer<Object> visitor) throws IOException {
    var bytes = new ByteArrayOutputStream(512);
    try (var out =
        new ObjectOutputStream(bytes) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected Object replaceObject(Object object) throws Refused {
            visitor.accept(object);
            return serializableFormOf(object);
          }
        }) {
      out.writeObject(value);
    }
    return bytes.toByteArray();
  }

  /** Rebuilds a value, or throws {@link CodecException}. */
  public static Object read(byte[] bytes, ClassLoader loader, UnaryOperator<Object> binder) {
    try (var in =
        new ObjectInputStream(new ByteArrayInputStream(bytes)) {
          {
            enableResolveObject(true);
          }

          @Override
          protected Class<?> resolveClass(ObjectStreamClass description)
              throws IOException, ClassNotFoundException {
            try {
              return Class.forName(description.getName(), false, loader);
            } catch (ClassNotFoundException e) {
              return super.resolveClass(description);
            }
          }

          @Override
          protected Object resolveObject(Object object) throws IOException {
            return binder.apply(
                object instanceof MethodReference reference ? reference.link(loader) : object);
          }
        }) {
      return in.readObject();
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      throw missingClass(String.valueOf(e.getMessage()), e);
    } catch (IOException e) {
      throw new CodecException(
          "Cannot decode a serialised object", e.getCause() == null ? e : e.getCause());
    }
  }

  static CodecException missingClass(String name, Throwable cause) {
    var missing =
        new CodecException(
            "The class "
                + name
                + " is missing here. Put it on the class path, or ship its jar with"
                + " RunOptions.addJar.",
            null);
    missing.addSuppressed(cause);
    return missing;
  }

  private static Object serializableFormOf(Object object) throws Refused {
    if (object instanceof SerializedLambda lambda
        && !lambda.getImplMethodName().startsWith("lambda$")) {
      return MethodReference.of(lambda);
    } else if (object instanceof Serializable) {
      return object;
    }
    Shape shape = Shape.of(object.getClass());
    return switch (shape.tag) {
      case Tag.LIST -> new ArrayList<>((Collection<?>) object);
      case Tag.LINKED_SET -> new LinkedHashSet<>((Collection<?>) object);
      case Tag.LINKED_MAP -> new LinkedHashMap<>((Map<?, ?>) object);
      case Tag.OPTIONAL -> new StandIn(Optional.class, ((Optional<?>) object).orElse(null));
      case Tag.JSON_OBJECT -> new StandIn(JsonObject.class, ((JsonObject) object).getMap());
      case Tag.JSON_ARRAY -> new StandIn(JsonArray.class, ((JsonArray) object).getList());
      case Tag.PATH -> new StandIn(Path.class, object.toString());
      case Tag.RECORD -> {
        Object[] components = new Object[shape.arity()];
        Arrays.setAll(components, i -> shape.component(object, i));
        yield new StandIn(shape.type, components);
      }
      default -> throw new Refused(object);
    };
  }

  /** Travels in place of a value that is not serializable itself. */
  private static final class StandIn implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Class<?> type;
    private final @Nullable Object content;

    StandIn(Class<?> type, @Nullable Object content) {
      this.type = type;
      this.content = content;
    }

    @SuppressWarnings("unchecked")
    private Object readResolve() {
      if (type == Optional.class) {
        return Optional.ofNullable(content);
      } else if (type == JsonObject.class) {
        return new JsonObject((Map<String, Object>) content);
      } else if (type == JsonArray.class) {
        return new JsonArray((List<?>) content);
      } else if (type == Path.class) {
        return Path.of((String) content);
      }
      return Shape.of(type).reader().construct((Object[]) requireNonNull(content));
    }
  }

  static final class Refused extends NotSerializableException {
    private static final long serialVersionUID = 1L;

    final transient Object culprit;

    Refused(Object culprit) {
      super(culprit.getClass().getName());
      this.culprit = culprit;
    }
  }
}
