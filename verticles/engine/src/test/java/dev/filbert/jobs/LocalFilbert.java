package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A Filbert for a test class, and a run for each test. It checks that each leaves no file. */
final class LocalFilbert
    implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  private final FilbertOptions options;
  private Path work;
  private Filbert filbert;
  private Run run;
  private List<JsonObject> events;

  LocalFilbert(String master, Object... keysAndValues) {
    options = new FilbertOptions().setMaster(master).set("scheduler.retry-delay", "1ms");
    for (int i = 0; i < keysAndValues.length; i += 2) {
      options.set((String) keysAndValues[i], keysAndValues[i + 1]);
    }
  }

  Filbert filbert() {
    return filbert;
  }

  Path workFolder() {
    return work;
  }

  Run run() {
    return run;
  }

  /**
   * Waits until the run has had at least {@code count} events of a type, and returns all that it
   * has had.
   */
  List<JsonObject> events(String type, int count) {
    Callable<List<JsonObject>> ofType =
        () ->
            List.copyOf(events).stream()
                .filter(event -> event.getString("type").equals(type))
                .toList();
    return await().until(ofType, found -> found.size() >= count);
  }

  /** The shuffle, spill and cache files that exist now. */
  List<Path> files() {
    try (Stream<Path> all = Files.walk(work)) {
      return all.filter(path -> Files.isRegularFile(path) && !path.endsWith("lock")).toList();
    } catch (IOException | UncheckedIOException deletedMeanwhile) {
      return files();
    }
  }

  static org.awaitility.core.ConditionFactory await() {
    return Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5));
  }

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    work = Files.createTempDirectory("filbert-test");
    filbert = Filbert.start(options.set("work-dir", work)).await();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    run = filbert.newRun("test");
    events = Collections.synchronizedList(new ArrayList<>());
    run.events(true).handler(events::add);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    run.close().await();
    await().untilAsserted(() -> assertThat(files()).isEmpty());
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    filbert.close().await();
    Files.delete(work);
  }
}
