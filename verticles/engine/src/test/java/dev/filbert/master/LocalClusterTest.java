package dev.filbert.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryAddedListener;
import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.JobFailedException;
import dev.filbert.Run;
import dev.filbert.cluster.TestMembers;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class LocalClusterTest {
  private static Filbert filbert;

  @BeforeAll
  static void startCluster() {
    filbert = Filbert.start("local-cluster[2,1,512]").await();
  }

  @AfterAll
  static void closeClusterAndItsChildren() {
    Set<Long> children = processesOf(filbert);
    filbert.close().await();
    assertThat(children).allMatch(pid -> ProcessHandle.of(pid).isEmpty());
  }

  @Test
  void twoClustersOnOneMachineNeverMeet() {
    Vertx vertx = Vertx.vertx();
    Filbert other =
        Filbert.start(vertx, new FilbertOptions().setMaster("local-cluster[1,2,256]")).await();

    assertThat(other.vertx()).isSameAs(vertx);
    assertThat(other.newRun("cores").defaultParallelism()).isEqualTo(2);
    assertThat(processesOf(other))
        .hasSize(1)
        .doesNotContain(ProcessHandle.current().pid())
        .doesNotContainAnyElementsOf(processesOf(filbert));
    other.close().await();
    vertx.close().await();
  }

  @Test
  void aLocalMasterCannotOpenPublicAddressesOnAClustersOwnBus() {
    assertThatThrownBy(() -> Filbert.start(filbert.vertx(), new FilbertOptions()).await())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("another Filbert's cluster");
  }

  @Test
  void aLargeResultPassesThroughTheBlockStoreAndLeavesItEmpty() {
    var root = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.start();
    root.addAppender(log);
    IMap<String, byte[]> chunks = TestMembers.hazelcastOf(filbert.vertx()).getMap("filbert.chunks");
    AtomicInteger stored = new AtomicInteger();
    chunks.addEntryListener(
        (EntryAddedListener<String, byte[]>) added -> stored.incrementAndGet(), false);
    Run run = filbert.newRun("large");

    List<byte[]> arrays = run.range(0, 200_000, 8).map(LocalClusterTest::noise).collect().await();

    assertThat(arrays).hasSize(200_000);
    assertThat(
            IntStream.range(0, arrays.size()).allMatch(i -> Arrays.equals(arrays.get(i), noise(i))))
        .isTrue();
    Waits.until("an empty block store", () -> stored.get() > 0 && chunks.isEmpty());
    root.detachAppender(log);
    assertThat(log.list)
        .extracting(ILoggingEvent::getFormattedMessage)
        .noneMatch(message -> message.contains("has been blocked") || message.contains("LEAK"));
    run.close().await();
  }

  @Test
  void aCachedPartitionIsComputedOnceForAllExecutorsAndCaughtIfItsLossChangesIt() {
    Waits.until("two children", () -> processesOf(filbert).size() == 2);
    Run run = filbert.newRun("one value");
    Dataset<UUID> ids = run.range(0, 20_000, 1).map(n -> UUID.randomUUID()).cache();
    assertThat(ids.union(ids).distinct().count().await()).isEqualTo(20_000);

    processesOf(filbert).forEach(pid -> ProcessHandle.of(pid).orElseThrow().destroyForcibly());

    assertThatThrownBy(() -> ids.count().await())
        .hasMessageContainingAll("LocalClusterTest.java", "checkpoint");
    run.close().await();
    Waits.until("two children again", () -> processesOf(filbert).size() == 2);
  }

  @Test
  void aTaskThatKillsItsJvmEndsItsJobAndTheChildrenAreReplaced() {
    Waits.until("two children", () -> processesOf(filbert).size() == 2);
    Set<Long> before = processesOf(filbert);
    Dataset<Long> one = filbert.newRun("fatal").range(0, 1, 1);

    assertThatThrownBy(() -> one.foreach(n -> System.exit(0)).await())
        .isInstanceOf(JobFailedException.class);

    Waits.until("two children again", () -> processesOf(filbert).size() == 2);
    assertThat(processesOf(filbert)).isNotEqualTo(before);
  }

  @Test
  void childrenAndTheirFilesGoWhenTheParentIsKilled(@TempDir Path folder) throws IOException {
    Path work = Files.createDirectory(folder.resolve("work"));
    Path tasks = Files.createDirectory(folder.resolve("tasks"));
    JsonObject settings =
        JsonObject.of(
            "master",
            "local-cluster[1,1,256]",
            "work-dir",
            work.toString(),
            "executor.memory",
            "1MiB");
    List<ProcessHandle> children;

    try (Jvm parent =
        new Jvm(
            List.of(),
            folder.resolve("log"),
            SubmitterMain.class,
            settings.encode(),
            tasks.toString())) {
      Waits.until("a running task", () -> tasks.toFile().list().length > 0);
      children = parent.handle().children().toList();
      assertThat(work).isDirectoryRecursivelyContaining(Files::isRegularFile);
    }

    assertThat(children).hasSize(1);
    // A dead child that nobody has reaped has no command. Long arguments read as absent too.
    Waits.until("the child's end", () -> children.get(0).info().command().isEmpty());
    assertThat(work).isEmptyDirectory();
  }

  @Test
  void aGoodRunPrintsOnlyItsResultAndLetsItsJvmEnd(@TempDir Path folder) throws IOException {
    try (Jvm jvm =
        new Jvm(List.of(), folder.resolve("log"), CountMain.class, "local-cluster[2,1,256]")) {
      assertThat(jvm.awaitExit()).isZero();
      assertThat(jvm.output()).isEqualTo("7\n");
    }
  }

  private static byte[] noise(long seed) {
    byte[] bytes = new byte[1024];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  private static Set<Long> processesOf(Filbert cluster) {
    Run run = cluster.newRun("processes");
    List<Long> ids = run.range(0, 8, 8).map(n -> ProcessHandle.current().pid()).collect().await();
    run.close().await();
    return Set.copyOf(ids);
  }
}
