package dev.filbert.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SpecializerTest {
  static final class Template implements Supplier<Object> {
    private final Object argument;

    Template(Object argument) {
      this.argument = argument;
    }

    @Override
    public Object get() {
      return argument;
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
