package dev.filbert.flow;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives each use of a hot class a copy of its code. The JIT keeps one type profile per method, so a
 * shared {@code map} step would soon see every function in the JVM and inline none. A copy sees one
 * function and one next step, so a whole chain compiles into one loop.
 *
 * <p>A template has one constructor, no nested class or lambda, and no member of its own type. Its
 * hot method has a branch or a cast: a busy JIT never profiles one that has neither, and then
 * inlines nothing into it.
 */
public final class Specializer {
  /** The JIT inlines no deeper, so longer chains start again from a shared class. */
  private static final int MAX_DEPTH = 12;

  /** What is known of a template, a copy, or the class of an argument. */
  private static final class Facts {
    /** The copies that live as long as this class, by template and arguments' classes. */
    final Map<List<Class<?>>, Constructor<?>> copies = new ConcurrentHashMap<>(2);

    /** How far its loader is from the JVM's. A run's is farthest, and is the first to go. */
    int loaderDepth;

    /** For a copy, the class that it lives as long as. */
    Facts keeper = this;

    /** For a copy, the length of the chain that it starts. */
    int depth;

    byte @Nullable [] code;
  }

  /** Only classes hold these, so a run's copies are unloaded together with its own classes. */
  private static final ClassValue<Facts> FACTS =
      new ClassValue<>() {
        @Override
        protected Facts computeValue(Class<?> type) {
          Facts facts = new Facts();
          for (ClassLoader loader = type.getClassLoader();
              loader != null;
              loader = loader.getParent()) {
            facts.loaderDepth++;
          }
          return facts;
        }
      };

  private Specializer() {}

  /** An instance of the copy of {@code template} that belongs to the classes of these arguments. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public static <T> T create(Class<?> template, Object... arguments) {
    List<Class<?>> key = new ArrayList<>(1 + arguments.length);
    key.add(template);
    Facts keeper = FACTS.get(template);
    for (Object argument : arguments) {
      key.add(argument.getClass());
      Facts candidate = FACTS.get(argument.getClass()).keeper;
      keeper = candidate.loaderDepth > keeper.loaderDepth ? candidate : keeper;
    }
    try {
      Constructor<?> constructor = keeper.copies.get(key);
      return (T) (constructor != null ? constructor : copy(key, keeper)).newInstance(arguments);
    } catch (ReflectiveOperationException | IOException e) {
      throw new LinkageError("Cannot specialise " + template.getName(), e);
    }
  }

  /**
   * For a constant in a template: the class of an argument of this copy. After a cast to it, a call
   * needs no check of its receiver, which would keep the boxes of its arguments alive.
   */
  @SuppressWarnings("unchecked")
  public static <T> Class<T> classOfArgument(MethodHandles.Lookup copy, int index) {
    try {
      List<Class<?>> key = MethodHandles.classData(copy, ConstantDescs.DEFAULT_NAME, List.class);
      return (Class<T>) (key == null ? Object.class : key.get(1 + index));
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot inspect " + copy, e);
    }
  }

  private static synchronized Constructor<?> copy(List<Class<?>> key, Facts keeper)
      throws IOException, IllegalAccessException {
    Constructor<?> constructor = keeper.copies.get(key);
    if (constructor == null) {
      Class<?> type = key.get(0);
      int depth = 1;
      for (Class<?> part : key) {
        depth = Math.max(depth, 1 + FACTS.get(part).depth);
      }
      if (depth <= MAX_DEPTH) {
        var lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
        type = lookup.defineHiddenClassWithClassData(codeOf(type), key, true).lookupClass();
        FACTS.get(type).keeper = keeper;
        FACTS.get(type).depth = depth;
      }
      constructor = type.getDeclaredConstructors()[0];
      constructor.setAccessible(true);
      keeper.copies.put(key, constructor);
    }
    return constructor;
  }

  private static byte[] codeOf(Class<?> template) throws IOException {
    Facts facts = FACTS.get(template);
    if (facts.code == null) {
      try (InputStream in =
          template.getResourceAsStream("/" + template.getName().replace('.', '/') + ".class")) {
        facts.code = requireNonNull(in).readAllBytes();
      }
    }
    return facts.code;
  }
}
