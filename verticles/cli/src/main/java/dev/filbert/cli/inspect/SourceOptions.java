package dev.filbert.cli.inspect;

import static java.util.Objects.requireNonNull;

import dev.filbert.Source;
import dev.filbert.config.Suggestion;
import dev.filbert.formats.RowSource;
import dev.filbert.formats.row.ReadOptions;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The options of a source, both in effect and as Java. They are the source's own methods, found by
 * name, so that a new option needs no code here.
 */
final class SourceOptions {
  /** Each call, as in {@code .skipLines(2)}. */
  final List<String> calls = new ArrayList<>();

  private final Map<String, Method> methods = new TreeMap<>();
  private final JavaText java;
  private Source<?> source;

  SourceOptions(Source<?> source, JavaText java) {
    this.source = source;
    this.java = java;
    for (Method method : source.getClass().getMethods()) {
      if (Source.class.isAssignableFrom(method.getReturnType())
          && method.getParameterCount() < 2
          && !method.getName().equals("collectBadRows")) {
        methods.put(method.getName(), method);
      }
    }
  }

  boolean has(String name) {
    return calls.stream().anyMatch(call -> call.startsWith("." + name + "("));
  }

  /** Applies a word such as {@code skipLines=2}, {@code missing=-,?} or {@code trim}. */
  void add(String word) {
    String[] parts = word.split("=", 2);
    Method method = methods.get(parts[0]);
    if (method == null) {
      throw new IllegalArgumentException(
          "This format has no option '%s'. Did you mean '%s'?"
              .formatted(parts[0], Suggestion.nearest(parts[0], methods.keySet())));
    } else if (parts.length != method.getParameterCount() + 1) {
      throw new IllegalArgumentException(
          parts[0] + (parts.length == 1 ? " needs a value, after =." : " takes no value."));
    }
    add(
        parts[0],
        parts.length == 1
            ? new String[0]
            : method.isVarArgs() ? parts[1].split(",", -1) : new String[] {parts[1]});
  }

  void add(String name, String... texts) {
    Method method = requireNonNull(methods.get(name));
    try {
      Object[] values =
          method.isVarArgs() || texts.length == 0
              ? texts
              : new Object[] {parse(texts[0], method.getParameterTypes()[0])};
      source =
          (Source<?>) method.invoke(source, method.isVarArgs() ? new Object[] {texts} : values);
      calls.add(
          Stream.of(values)
              .map(java::expression)
              .collect(Collectors.joining(", ", "." + name + "(", ")")));
    } catch (ReflectiveOperationException | IllegalArgumentException | DateTimeException e) {
      Throwable refusal = e instanceof InvocationTargetException ? e.getCause() : null;
      String why = refusal == null ? "" : " " + refusal.getMessage();
      throw new IllegalArgumentException(
          "'%s' is no value for %s.%s".formatted(String.join(",", texts), name, why), e);
    }
  }

  private static Object parse(String text, Class<?> type) {
    if (type == int.class || type == long.class) {
      return Integer.valueOf(text);
    } else if (type == char.class && (text.length() == 1 || text.equals("\\t"))) {
      return text.length() == 1 ? text.charAt(0) : '\t';
    } else if (type == Charset.class) {
      return Charset.forName(text);
    } else if (type == ZoneId.class) {
      return ZoneId.of(text);
    } else if (type.isEnum()) {
      for (Object constant : type.getEnumConstants()) {
        if (constant.toString().equals(text.toUpperCase(Locale.ROOT))) {
          return constant;
        }
      }
    }
    return text;
  }

  /** What the calls add up to, which a source keeps out of its public API. */
  ReadOptions inEffect() {
    if (!(source instanceof RowSource)) {
      return new ReadOptions();
    }
    try {
      var options = RowSource.class.getDeclaredField("options");
      options.setAccessible(true);
      return (ReadOptions) options.get(source);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
