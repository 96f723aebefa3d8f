package dev.filbert.master;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchdogTest {
  @TempDir Path folder;

  @Test
  void sigtermEndsAProcessWhoseShutdownHookHangs() throws Exception {
    try (Jvm jvm = start("hook")) {
      jvm.awaitOutput("started");
      jvm.signal("TERM");

      assertThat(jvm.awaitExit()).isEqualTo(143);
      assertThat(jvm.output()).contains("did not stop in time");
    }
  }

  @Test
  void anExecutorEndsOverAnErrorThatWasSwallowedAndAnyNodeOverOneThatEscaped() throws Exception {
    try (Jvm swallowed = start("swallowed");
        Jvm escaped = start("escaped")) {
      for (Jvm jvm : List.of(swallowed, escaped)) {
        assertThat(jvm.awaitExit()).isEqualTo(1);
        assertThat(jvm.output()).contains("It ran out of memory.").doesNotContain("late work");
      }
    }
  }

  @Test
  void anExecutorGoesOnWhenClearingSoftReferencesWasEnough() throws Exception {
    try (Jvm jvm = new Jvm(List.of(), folder.resolve("soft"), Caching.class)) {
      assertThat(jvm.awaitExit()).isZero();
    }
  }

  static final class Caching {
    private Caching() {}

    public static void main(String[] args) {
      var watchdog = new Watchdog(Duration.ofMillis(100), true, Watched::exit);
      List<SoftReference<byte[]>> cache = new ArrayList<>();
      for (int i = 0; i < 10_000; i++) {
        cache.add(new SoftReference<>(new byte[1 << 16]));
      }
      System.exit(cache.get(0).get() == null && !watchdog.hasRunOut() ? 0 : 1);
    }
  }

  private Jvm start(String trouble) throws IOException {
    return new Jvm(List.of(), folder.resolve(trouble), Watched.class, trouble);
  }

  static final class Watched {
    private Watched() {}

    public static void main(String[] args) throws IOException {
      new Watchdog(Duration.ofMillis(100), args[0].equals("swallowed"), Watched::exit);
      switch (args[0]) {
        case "hook" ->
            Runtime.getRuntime()
                .addShutdownHook(new Thread(new Semaphore(0)::acquireUninterruptibly));
        case "escaped" -> new Thread(Watched::takeTooMuch).start();
        default -> {
          try {
            takeTooMuch();
          } catch (OutOfMemoryError e) {
            System.out.println("swallowed");
          }
        }
      }
      System.out.println("started");
      Jvm.liveAsLongAsParent();
    }

    private static void takeTooMuch() {
      System.out.println(new long[1 << 28].length);
    }

    private static void exit(String reason) {
      System.out.println(reason);
      Thread.getDefaultUncaughtExceptionHandler()
          .uncaughtException(Thread.currentThread(), new RejectedExecutionException("late work"));
      System.exit(1);
    }
  }
}
