package dev.filbert.serial;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import dev.filbert.Triple;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.nio.Buffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
          Map.entry(byte[].class, Tag.BYTES),
          Map.entry(int[].class, Tag.INTS),
          Map.entry(long[].class, Tag.LONGS),
          Map.entry(double[].class, Tag.DOUBLES),
          Map.entry(Optional.class, Tag.OPTIONAL));

  final Class<?> type;

  /** Every job encodes these, and they have no identity, cycle or constructor to check. */
  final boolean isPlanOrMessage;

  final byte tag;
  final byte[] name;
  final Object[] enumConstants;
  final Field[] fields;
  final ComponentFold<Encoder> writing = new ComponentFold<>(this, new Encoder.Writing());
  final ComponentFold<Footprint> measuring = new ComponentFold<>(this, new Footprint.Measuring());

  /** Whether the class alone shows that nothing a value reaches can change. */
  final boolean alwaysImmutable;

  final boolean onlyPrimitives;

  private final @Nullable RecordReader reader;
  private volatile @Nullable Form form;

  private Shape(Class<?> type) {
    this.type = type;
    isPlanOrMessage = isEngines(type) && type != Pair.class && type != Triple.class;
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
        reader = new RecordReader(this, type.getDeclaredConstructor(types));
      } else {
        fields = tag == Tag.FUNCTION ? type.getDeclaredFields() : new Field[0];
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

  /** The bytes of a class's file, or null if its loader does not keep them. */
  public static byte @Nullable [] classFileOf(Class<?> type) {
    try (InputStream file =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      return file == null ? null : file.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether a copy of an object gets this field's value. */
  public static boolean travels(Field field) {
    return !Modifier.isStatic(field.getModifiers()) && !Fields.belongsToThisJvm(field);
  }

  public static boolean isPlatform(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  RecordReader reader() {
    return requireNonNull(reader);
  }

  /** The form of a class that has no tag of its own. Choosing it may load a library. */
  Form form() {
    Form chosen = form;
    if (chosen == null) {
      chosen = chooseForm();
      form = chosen;
    }
    return chosen;
  }

  /** Whether it is a view of the JDK's, for which a collection of its own stands in. */
  boolean isView() {
    return isPlatform(type)
        && !Serializable.class.isAssignableFrom(type)
        && form() instanceof Container;
  }

  /** Whether an object that a value holds twice is still one object in the value's copy. */
  boolean keepsIdentity() {
    return tag == Tag.ENUM
        || type == Class.class
        || !(alwaysImmutable || isRecord() || tag == Tag.OPTIONAL);
  }

  /** The JDK counts as closed whatever the JVM's options, since another JVM's may differ. */
  /** Whether the class is the engine's own, also where one jar holds that and an application. */
  public static boolean isEngines(Class<?> type) {
    return type.getProtectionDomain() == Shape.class.getProtectionDomain()
        && type.getName().startsWith("dev.filbert.");
  }

  static boolean isOpen(Class<?> type) {
    return !isPlatform(type)
        && type.getModule().isOpen(type.getPackageName(), Shape.class.getModule());
  }

  /** Whether it is a set or a map that keeps its elements as one of the JDK's does. */
  static boolean hasJdkCollectionCode(Object object) {
    return (object instanceof Set || object instanceof Map)
        && !(of(object.getClass()).form() instanceof Bean);
  }

  private Form chooseForm() {
    Form chosen = Sequence.class.isAssignableFrom(type) ? Container.ARRAY_LIST : Container.of(type);
    if (chosen == null) {
      chosen = Rebuilt.of(type);
    }
    if (chosen == null && isPlatform(type)) {
      chosen = formOfJdkClass();
    }
    if (chosen != null) {
      return chosen;
    } else if (tag == Tag.FUNCTION) {
      return Lambdas.FORM;
    } else if (Fields.holdAllOf(type) && !holdsNativeMemory(type) && !type.isHidden()) {
      return new Bean(this);
    }
    return Serializable.class.isAssignableFrom(type) && !Fields.loseStateOf(type)
        ? Streamed.FORM
        : Constants.of(this);
  }

  private @Nullable Form formOfJdkClass() {
    if (type == SerializedLambda.class) {
      return Lambdas.FORM;
    } else if (type == Object.class) {
      return Sentinels.FORM;
    } else if (Buffer.class.isAssignableFrom(type)) {
      return new NioBuffers(this);
    }
    boolean mayBeView =
        !Serializable.class.isAssignableFrom(type)
            && !Modifier.isPublic(type.getModifiers())
            // A plain set would not go by identity.
            && !(Set.class.isAssignableFrom(type) && type.getName().contains(".IdentityHashMap$"));
    Form view = mayBeView ? Container.ofView(type) : null;
    return view != null || type.isHidden() ? view : KryoValue.of(this);
  }

  /** A copy of a Netty buffer's fields would point into memory that is not its own. */
  private static boolean holdsNativeMemory(Class<?> type) {
    return type.getName().startsWith("io.netty.buffer.");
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
    }
    return type.isHidden() && isOpen(type) ? Tag.FUNCTION : Tag.GENERAL;
  }
}
