package dev.filbert.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.JobFailedException;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MastersTest {
  @ParameterizedTest
  @ValueSource(strings = {"yarn", "", "local[2", "local[1,2,3]", "local-cluster[2,1]", "Local"})
  void anUnknownMasterIsRefusedWithTheForms(String master) {
    assertThatThrownBy(() -> Filbert.start(master).await())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(
            "'" + master + "'", "local[N,F]", "filbert://", "local-cluster[N,C,M]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "local[0]",
        "local[]",
        "local[2,x]",
        "local[99999999999]",
        "local-cluster[0,1,512]",
        "local-cluster[1,1,1]"
      })
  void aBadNumberInAMasterIsRefused(String master) {
    assertThatThrownBy(() -> Filbert.start(master).await())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(master);
  }

  @Test
  void aBadSettingIsNamedBeforeAnyChildStarts() {
    var options =
        new FilbertOptions().setMaster("local-cluster[1,1,256]").set("executor.memory", "much");

    assertThatThrownBy(() -> Filbert.start(options).await())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("executor.memory");
  }

  @Test
  void theMasterClusterNeedsAClusteredVertx() {
    assertThatThrownBy(() -> Filbert.start("cluster").await())
        .hasMessageContaining("clustered Vert.x");
  }

  @Test
  void aLocalMasterGivesItsCoresAndAllowedFailures() {
    Filbert filbert = Filbert.start("local[3, 2]").await();
    Run run = filbert.newRun("retry");
    Dataset<Integer> secondTry = run.range(0, 1, 1).map(n -> 1 / TaskContext.get().attemptNumber());
    Dataset<Integer> thirdTry =
        run.range(0, 1, 1).map(n -> 1 / (TaskContext.get().attemptNumber() / 2));

    assertThat(run.defaultParallelism()).isEqualTo(3);
    assertThat(secondTry.collect().await()).containsExactly(1);
    assertThatThrownBy(() -> thirdTry.collect().await()).isInstanceOf(JobFailedException.class);
    filbert.close().await();
  }

  @Test
  void closingFromFilbertsOwnLoopCompletesAndLeavesNoThread() throws TimeoutException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Filbert filbert = Filbert.start("local[2]").await();
    Future<Void> endless =
        filbert.newRun("endless").range(0, 1, 1).foreach(n -> new CountDownLatch(1).await());

    Future<Long> closed =
        filbert.newRun("short").range(0, 10).count().compose(count -> filbert.close().map(count));

    assertThat(closed.await(1, TimeUnit.MINUTES)).isEqualTo(10);
    filbert.close().await(1, TimeUnit.MINUTES);
    assertThat(endless.failed()).isTrue();
    Waits.patiently("the threads' end")
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !before.contains(thread))
                    .extracting(Thread::getName)
                    .noneMatch(name -> name.startsWith("filbert") || name.startsWith("vert")));
  }

  @Test
  void onAnApplicationsVertxFuturesCompleteOnTheCallersContextAndTheVertxStaysOpen() {
    Vertx vertx = Vertx.vertx();
    Context caller = ((VertxInternal) vertx).createEventLoopContext();
    List<Context> contexts = new CopyOnWriteArrayList<>();
    Promise<Void> done = Promise.promise();

    caller.runOnContext(
        turn ->
            Filbert.start(vertx, new FilbertOptions())
                .andThen(started -> contexts.add(Vertx.currentContext()))
                .compose(Filbert::close)
                .andThen(closed -> contexts.add(Vertx.currentContext()))
                .onComplete(done));

    done.future().await();
    assertThat(contexts).containsExactly(caller, caller);
    assertThat(vertx.deploymentIDs()).isEmpty();
    assertThat(vertx.executeBlocking(() -> "open").await()).isEqualTo("open");
    vertx.close().await();
  }

  @Test
  void closingAnApplicationsVertxClosesFilbert() throws TimeoutException {
    Vertx vertx = Vertx.vertx();
    Filbert filbert = Filbert.start(vertx, new FilbertOptions()).await();
    Future<Void> endless =
        filbert.newRun("endless").range(0, 1, 1).foreach(n -> new CountDownLatch(1).await());

    vertx.close().await();

    filbert.close().await(1, TimeUnit.MINUTES);
    assertThat(endless.failed()).isTrue();
  }

  @Test
  void aLocalMasterLoadsNoHazelcastClassAndLetsItsJvmEnd(@TempDir Path folder) throws IOException {
    Path classes = folder.resolve("classes");
    List<String> logged = List.of("env", "JAVA_TOOL_OPTIONS=-Xlog:class+load:file=" + classes);

    try (Jvm jvm = new Jvm(logged, folder.resolve("log"), CountMain.class, "local[2]")) {
      assertThat(jvm.awaitExit()).isZero();
      assertThat(jvm.output()).endsWith("7\n");
    }

    assertThat(Files.readAllLines(classes))
        .anyMatch(line -> line.contains("dev.filbert.executor"))
        .noneMatch(
            line -> line.contains("com.hazelcast") || line.contains("ServerSocketChannelImpl"));
  }
}
