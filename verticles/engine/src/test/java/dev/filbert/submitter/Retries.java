package dev.filbert.submitter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.master.Waits;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One resumable run for each test, whose tries the test gives one at a time. */
abstract class Retries {
  interface Try<T> {
    T in(Run run) throws Exception;
  }

  private static final Map<String, AtomicInteger> CALLS = new ConcurrentHashMap<>();
  private static final AtomicInteger PROGRAMS = new AtomicInteger();
  static Filbert filbert;

  @TempDir Path folder;
  private final BlockingQueue<Object> outcomes = new LinkedBlockingQueue<>();
  private volatile Try<?> next;
  private volatile boolean isLast;
  private final String name = "program" + PROGRAMS.incrementAndGet();
  private String id;

  @BeforeAll
  static void start() {
    var options =
        new FilbertOptions().setMaster("local[2]").set("runs.max-recorded-size", "200KiB");
    filbert = Filbert.start(options).await();
  }

  @AfterAll
  static void stop() {
    filbert.close().await();
  }

  @BeforeEach
  void forgetCalls() {
    CALLS.clear();
  }

  /** Counts a call of the function with this name. */
  static <T> T counted(String name, T value) {
    CALLS.computeIfAbsent(name, first -> new AtomicInteger()).incrementAndGet();
    return value;
  }

  /** The calls since this was last asked. */
  static int calls(String name) {
    AtomicInteger count = CALLS.remove(name);
    return count == null ? 0 : count.get();
  }

  static List<Path> filesBelow(Path top) throws IOException {
    try (Stream<Path> all = Files.walk(top)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  /** Gives what the try returns or throws, after which it fails, so that there can be another. */
  @SuppressWarnings("unchecked")
  <T> T tryWith(Try<T> body) throws Exception {
    next = body;
    if (id == null) {
      filbert.register(name, new Scripted());
      id = ask("submit", JsonObject.of("program", name)).getString("id");
    } else {
      ask("retry", JsonObject.of("id", id));
    }
    Object outcome = outcomes.poll(Waits.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    assertThat(outcome).isNotNull();
    String state = isLast ? "succeeded" : "failed";
    Waits.until(state, () -> ask("get", JsonObject.of("id", id)).getString("state").equals(state));
    if (outcome instanceof Exception failure) {
      throw failure;
    }
    return (T) outcome;
  }

  <T> T succeedWith(Try<T> body) throws Exception {
    isLast = true;
    return tryWith(body);
  }

  /** Puts the program behind another class loader, as a deployment does. */
  void releaseNewCode() {
    var program = new Scripted();
    filbert.register(
        name,
        (Program)
            Proxy.newProxyInstance(
                new ClassLoader(getClass().getClassLoader()) {},
                new Class<?>[] {Program.class},
                (proxy, method, arguments) -> method.invoke(program, arguments)));
  }

  private static JsonObject ask(String operation, JsonObject request) {
    var bus = filbert.vertx().eventBus();
    return bus.<JsonObject>request("filbert.runs." + operation, request).await().body();
  }

  private final class Scripted implements Program {
    @Override
    public boolean resumable() {
      return true;
    }

    @Override
    public Future<?> execute(Run run, JsonObject args) {
      try {
        Object value = next.in(run);
        outcomes.add(value == null ? "done" : value);
      } catch (Exception e) {
        outcomes.add(e);
      }
      return isLast ? Future.succeededFuture() : Future.failedFuture("There is more to try.");
    }
  }
}
