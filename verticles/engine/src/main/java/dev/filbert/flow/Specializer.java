package dev.filbert.flow;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives each use of a hot class a copy of its code. The JIT keeps one type profile per method, so a
 * shared {@code map} step would soon see every function in the JVM and inline none. A copy sees one
 * function and one next step, so a whole chain compiles into one loop.
 *
 * <p>A template has one constructor, no nested class or lambda, and no member of its own type.
 */
public final class Specializer {
  /** The JIT inlines no deeper, so longer chains start again from a shared class. */
  private static final int MAX_DEPTH = 12;

  /** The copies, by template and then by each argument's class. Weak, so users' classes unload. */
  private static final class Branch {
    final Map<Class<?>, Branch> children = new WeakHashMap<>(2);
    @Nullable Constructor<?> constructor;
  }

  private static final Branch ROOT = new Branch();
  private static final Map<Class<?>, Integer> DEPTHS = new WeakHashMap<>();
  private static final Map<Class<?>, byte[]> CODE = new HashMap<>();

  private Specializer() {}

  /** An instance of the copy of {@code template} that belongs to the classes of these arguments. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public static <T> T create(Class<?> template, Object... arguments) {
    try {
      return (T) constructorFor(template, arguments).newInstance(arguments);
    } catch (ReflectiveOperationException | IOException e) {
      throw new LinkageError("Cannot specialise " + template.getName(), e);
    }
  }

  private static synchronized Constructor<?> constructorFor(Class<?> template, Object[] arguments)
      throws IOException, IllegalAccessException {
    Branch branch = ROOT.children.computeIfAbsent(template, type -> new Branch());
    for (Object argument : arguments) {
      branch = branch.children.computeIfAbsent(argument.getClass(), type -> new Branch());
    }
    if (branch.constructor == null) {
      int depth = 1;
      for (Object argument : arguments) {
        depth = Math.max(depth, 1 + DEPTHS.getOrDefault(argument.getClass(), 0));
      }
      Class<?> type = template;
      if (depth <= MAX_DEPTH) {
        var lookup = MethodHandles.privateLookupIn(template, MethodHandles.lookup());
        type = lookup.defineHiddenClass(codeOf(template), true).lookupClass();
        DEPTHS.put(type, depth);
      }
      branch.constructor = type.getDeclaredConstructors()[0];
      branch.constructor.setAccessible(true);
    }
    return branch.constructor;
  }

  private static byte[] codeOf(Class<?> template) throws IOException {
    byte[] code = CODE.get(template);
    if (code == null) {
      try (InputStream in =
          template.getResourceAsStream("/" + template.getName().replace('.', '/') + ".class")) {
        code = requireNonNull(in).readAllBytes();
      }
      CODE.put(template, code);
    }
    return code;
  }
}
