package dev.filbert.serial;

import static java.util.Objects.requireNonNull;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** How the values of one class are encoded. It is worked out once per class. */
public final class Shape {
  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          return new Shape(type);
        }
      };

  private static final Map<Class<?>, Byte> EXACT_TAGS =
      Map.ofEntries(
          Map.entry(Boolean.class, Tag.BOOLEAN),
          Map.entry(Byte.class, Tag.BYTE),
          Map.entry(Short.class, Tag.SHORT),
          Map.entry(Character.class, Tag.CHAR),
          Map.entry(Float.class, Tag.FLOAT),
          Map.entry(int[].class, Tag.INTS),
          Map.entry(long[].class, Tag.LONGS),
          Map.entry(double[].class, Tag.DOUBLES),
          Map.entry(Optional.class, Tag.OPTIONAL),
          Map.entry(ArrayList.class, Tag.LIST),
          Map.entry(HashSet.class, Tag.HASH_SET),
          Map.entry(LinkedHashSet.class, Tag.LINKED_SET),
          Map.entry(HashMap.class, Tag.HASH_MAP),
          Map.entry(LinkedHashMap.class, Tag.LINKED_MAP),
          Map.entry(JsonObject.class, Tag.JSON_OBJECT),
          Map.entry(JsonArray.class, Tag.JSON_ARRAY));

  final Class<?> type;
  final byte tag;
  final byte[] name;
  final Object[] enumConstants;
  final Field[] fields;
  final ComponentFold<Encoder> writing = new ComponentFold<>(this, new Encoder.Writing());
  final ComponentFold<Codec> measuring = new ComponentFold<>(this, new Footprint.Measuring());

  /** Whether the class alone shows that nothing a value reaches can change. */
  final boolean alwaysImmutable;

  final boolean onlyPrimitives;

  private final @Nullable RecordReader reader;

  private Shape(Class<?> type) {
    this.type = type;
    name = type.getName().getBytes(StandardCharsets.UTF_8);
    tag = tagOf(type);
    enumConstants = type.isEnum() ? type.getEnumConstants() : new Object[0];
    try {
      if (tag == Tag.RECORD) {
        RecordComponent[] components = type.getRecordComponents();
        fields = new Field[components.length];
        Class<?>[] types = new Class<?>[components.length];
        for (int i = 0; i < components.length; i++) {
          fields[i] = type.getDeclaredField(components[i].getName());
          types[i] = components[i].getType();
        }
        reader = new RecordReader(type.getDeclaredConstructor(types));
      } else {
        fields = tag == Tag.FUNCTION && isOpen(type) ? type.getDeclaredFields() : new Field[0];
        reader = null;
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot inspect " + type.getName(), e);
    }
    Field.setAccessible(fields, true);
    boolean primitives = true;
    for (Field field : fields) {
      primitives &= field.getType().isPrimitive();
    }
    onlyPrimitives = primitives;
    alwaysImmutable = Immutability.holdsForEvery(type, tag, fields);
  }

  public static Shape of(Class<?> type) {
    return SHAPES.get(type);
  }

  /** Whether this is a record whose components can be read. */
  public boolean isRecord() {
    return tag == Tag.RECORD;
  }

  /** The number of a record's components, or of the values that a lambda has captured. */
  public int arity() {
    return fields.length;
  }

  public Object component(Object owner, int index) {
    try {
      return fields[index].get(owner);
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot read " + fields[index], e);
    }
  }

  RecordReader reader() {
    return requireNonNull(reader);
  }

  static boolean isPlatform(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  static boolean isOpen(Class<?> type) {
    return type.getModule().isOpen(type.getPackageName(), Shape.class.getModule());
  }

  private static byte tagOf(Class<?> type) {
    Byte exact = EXACT_TAGS.get(type);
    if (exact != null) {
      return exact;
    } else if (type.isArray()) {
      return type.getComponentType().isPrimitive() ? Tag.GENERAL : Tag.OBJECTS;
    } else if (Enum.class.isAssignableFrom(type)) {
      return Tag.ENUM;
    } else if (type.isRecord() && isOpen(type)) {
      return Tag.RECORD;
    } else if (type.isHidden()) {
      return Tag.FUNCTION;
    } else if (Path.class.isAssignableFrom(type)) {
      return Tag.PATH;
    } else if (Sequence.class.isAssignableFrom(type)) {
      return Tag.LIST;
    }
    return isPlatform(type) && !Modifier.isPublic(type.getModifiers())
        ? tagOfView(type)
        : Tag.GENERAL;
  }

  /** No program can name the JDK's views and wrappers, so a plain collection can stand in. */
  private static byte tagOfView(Class<?> type) {
    if (SortedSet.class.isAssignableFrom(type)
        || SortedMap.class.isAssignableFrom(type)
        || EnumSet.class.isAssignableFrom(type)
        || Queue.class.isAssignableFrom(type)) {
      return Tag.GENERAL;
    } else if (Set.class.isAssignableFrom(type)) {
      return Tag.LINKED_SET;
    } else if (Collection.class.isAssignableFrom(type)) {
      return Tag.LIST;
    }
    return Map.class.isAssignableFrom(type) ? Tag.LINKED_MAP : Tag.GENERAL;
  }
}
