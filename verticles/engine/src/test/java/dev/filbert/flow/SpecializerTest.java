package dev.filbert.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpecializerTest {
  static final class Template implements Supplier<Object> {
    private static final Class<Object> ARGUMENT =
        Specializer.classOfArgument(MethodHandles.lookup(), 0);

    private final Object argument;

    Template(Object argument) {
      this.argument = argument;
    }

    @Override
    public Object get() {
      return ARGUMENT.cast(argument);
    }
  }

  @Test
  void eachClassOfArgumentHasOneCopyOfItsOwn() {
    Supplier<Object> first = copyFor("a");

    assertThat(first.get()).isEqualTo("a");
    assertThat(first.getClass())
        .isEqualTo(copyFor("b").getClass())
        .isNotIn(Template.class, copyFor(1).getClass());
  }

  @Test
  void aLongChainDoesNotMakeEverMoreCopies() {
    Set<Class<?>> classes = new HashSet<>();
    Object chain = 1L;
    for (int i = 0; i < 1000; i++) {
      chain = copyFor(chain);
      classes.add(chain.getClass());
    }

    assertThat(classes).hasSizeBetween(2, 30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"MapStep", "MapValuesStep", "MapMultiStep", "FilterStep", "FlatMapStep"})
  void everyMethodOfAFusedStepHasSomethingForTheJitToProfile(String step) {
    var listing = new StringWriter();
    var out = new PrintWriter(listing);
    String file = Specializer.class.getResource("../plan/" + step + ".class").toString();

    ToolProvider.findFirst("javap").orElseThrow().run(out, out, "-c", "-public", file);

    assertThat(listing.toString().split("\\R\\R"))
        .allSatisfy(method -> assertThat(method).containsPattern("\\d+: (if|checkcast)"));
  }

  @Test
  void theCopiesForARunsClassAreUnloadedWithItsLoader() throws IOException {
    WeakReference<Class<?>> outermost = chainInALoaderOfItsOwn();

    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              System.gc();
              return outermost.get() == null;
            });
  }

  private WeakReference<Class<?>> chainInALoaderOfItsOwn() throws IOException {
    try (var loader = new URLClassLoader(new URL[0], getClass().getClassLoader())) {
      Object function =
          Proxy.newProxyInstance(
              loader, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
      return new WeakReference<>(copyFor(copyFor(copyFor(function))).getClass());
    }
  }

  private static Supplier<Object> copyFor(Object argument) {
    return Specializer.create(Template.class, argument);
  }
}
