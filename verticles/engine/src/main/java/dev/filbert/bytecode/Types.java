package dev.filbert.bytecode;

import dev.filbert.serial.Shape;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.Clock;
import java.time.InstantSource;
import java.util.Set;

/** Finds and classifies the classes that bytecode names. */
final class Types {
  private static final Set<String> VALUE_PACKAGES =
      Set.of("java.math", "java.time", "java.time.chrono", "java.time.temporal");

  private static final Set<String> VALUES =
      words(
          """
          String Long Integer Short Byte Character Boolean Double Float Number Void UUID Locale
          Pattern DateTimeFormatter Charset Currency OptionalInt OptionalLong OptionalDouble URI
          """);

  private Types() {}

  static Set<String> words(String text) {
    return Set.of(text.strip().replace('\n', ' ').split(" "));
  }

  static Class<?> named(String internalName, Class<?> user) {
    try {
      return Class.forName(internalName.replace('/', '.'), false, user.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new TypeNotPresentException(internalName, e);
    }
  }

  static Class<?> of(org.objectweb.asm.Type type, Class<?> user) {
    return MethodType.fromMethodDescriptorString("()" + type, user.getClassLoader()).returnType();
  }

  static Class<?> boxed(Class<?> type) {
    return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
  }

  static boolean isBox(Class<?> type) {
    return MethodType.methodType(type).hasWrappers();
  }

  static Class<?> raw(Type type) {
    if (type instanceof ParameterizedType generic) {
      return raw(generic.getRawType());
    }
    return type instanceof Class<?> plain ? boxed(plain) : Object.class;
  }

  /** Whether it is one of the JDK's immutable values, which hold nothing of a user's. */
  static boolean isValue(Class<?> type) {
    if (!Shape.isPlatform(type) || type.isArray()) {
      return false;
    }
    return type.isEnum()
        || VALUES.contains(nameOf(type))
        || (VALUE_PACKAGES.contains(type.getPackageName())
            && !Clock.class.isAssignableFrom(type)
            && type != InstantSource.class);
  }

  static boolean isUsers(Class<?> type) {
    return !Shape.isPlatform(type) && !type.isArray();
  }

  /** Without its package and its outer class. */
  static String nameOf(Class<?> type) {
    String name = type.getName();
    return Shape.isPlatform(type) || type.isAnonymousClass()
        ? name.substring(name.lastIndexOf('.') + 1)
        : type.getSimpleName();
  }
}
