package dev.filbert.generator;

import static java.util.stream.Collectors.joining;

import dev.filbert.Dataset;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Writes down the calls on a run and its datasets, so that a failure prints as a program. */
final class Transcript {
  private final List<Supplier<String>> lines = new ArrayList<>();
  private final Consumer<Method> called;
  private int datasets;

  Transcript(Consumer<Method> called) {
    this.called = called;
  }

  Run recording(Run run) {
    return (Run) proxy(Run.class, run, "run");
  }

  void note(Object comment) {
    lines.add(() -> "// " + comment);
  }

  /** The dataset or run behind a recording one, for calls that are no part of the program. */
  @SuppressWarnings("unchecked")
  static <T> T unrecorded(T object) {
    return object instanceof Proxy && Proxy.getInvocationHandler(object) instanceof Recorder it
        ? (T) it.target
        : object;
  }

  @Override
  public String toString() {
    return lines.stream().map(line -> "  " + line.get() + "\n").collect(joining());
  }

  private Object proxy(Class<?> type, Object target, String name) {
    return Proxy.newProxyInstance(
        type.getClassLoader(), new Class<?>[] {type}, new Recorder(target, name));
  }

  private static String text(Object argument) {
    if (argument != null && argument.getClass().isSynthetic()) {
      return "f";
    }
    return argument instanceof List<?> list ? "[" + list.size() + " elements]" : "" + argument;
  }

  private final class Recorder implements InvocationHandler {
    private final Object target;
    private final String name;

    Recorder(Object target, String name) {
      this.target = target;
      this.name = name;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
      if (method.getDeclaringClass() == Object.class) {
        return method.invoke(name, given == null ? null : new Object[] {given[0].toString()});
      }
      called.accept(method);
      Object[] arguments = given == null ? new Object[0] : given;
      Supplier<String> call =
          () ->
              Stream.of(arguments)
                  .map(Transcript::text)
                  .collect(joining(", ", name + "." + method.getName() + "(", ");"));
      lines.add(call);
      Object result;
      try {
        result = method.invoke(target, Stream.of(arguments).map(Transcript::unrecorded).toArray());
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
      if (result == target) {
        return proxy;
      } else if (result instanceof Dataset) {
        String variable = "d" + ++datasets;
        lines.set(lines.size() - 1, () -> "var " + variable + " = " + call.get());
        return proxy(
            result instanceof PairDataset ? PairDataset.class : Dataset.class, result, variable);
      }
      return result;
    }
  }
}
