package dev.filbert.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.spi.merge.DiscardMergePolicy;
import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Pair;
import dev.filbert.cluster.TestMembers;
import dev.filbert.id.Names;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.eventbus.EventBusOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Filbert's verticles on a clustered Vert.x that an application made. */
class DeployByNameTest {
  private static final List<String> VERTICLES =
      List.of(
          "dev.filbert.scheduler.SchedulerVerticle",
          "dev.filbert.executor.ExecutorVerticle",
          "dev.filbert.result.ResultGetterVerticle");
  private static final JsonObject SETTINGS = JsonObject.of("cluster.heartbeat-interval", "100ms");
  private static final List<Vertx> NODES = new ArrayList<>();

  @BeforeAll
  static void startApplication() {
    String name = Names.random();
    for (int i = 0; i < 2; i++) {
      Config config = new Config().setClusterName(name);
      config.setProperty("hazelcast.phone.home.enabled", "false");
      config.setProperty("hazelcast.logging.type", "none");
      config.setProperty("hazelcast.socket.bind.any", "false");
      config.setProperty("hazelcast.wait.seconds.before.join", "0");
      config
          .getNetworkConfig()
          .setPort(0)
          .getInterfaces()
          .setEnabled(true)
          .addInterface("127.0.0.1");
      JoinConfig join = config.getNetworkConfig().getJoin();
      join.getMulticastConfig().setEnabled(false);
      join.getAutoDetectionConfig().setEnabled(false);
      join.getTcpIpConfig().setEnabled(true);
      for (Vertx node : NODES) {
        int port =
            TestMembers.hazelcastOf(node).getCluster().getLocalMember().getAddress().getPort();
        join.getTcpIpConfig().addMember("127.0.0.1:" + port);
      }
      var options =
          new VertxOptions().setEventBusOptions(new EventBusOptions().setHost("127.0.0.1"));
      NODES.add(
          Vertx.builder()
              .with(options)
              .withClusterManager(new HazelcastClusterManager(config))
              .buildClustered()
              .await());
    }
  }

  @AfterAll
  static void stopApplication() {
    NODES.forEach(node -> node.close().await());
  }

  @ParameterizedTest
  @ValueSource(strings = {"012", "021", "102", "120", "201", "210"})
  void theyDeployInAnyOrderAndLeaveNothingBehind(String order) {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    List<Supplier<Future<Void>>> undeployments = new ArrayList<>();
    for (int i = 0; i < order.length(); i++) {
      Vertx node = NODES.get(i % NODES.size());
      String verticle = VERTICLES.get(order.charAt(i) - '0');
      String id =
          node.deployVerticle(verticle, new DeploymentOptions().setConfig(SETTINGS)).await();
      undeployments.add(() -> node.undeploy(id));
    }
    Filbert filbert =
        Filbert.start(NODES.get(1), new FilbertOptions(SETTINGS).setMaster("cluster")).await();

    Map<Long, Long> sums =
        filbert
            .newRun("sums")
            .range(0, 10)
            .mapToPair(n -> Pair.of(n % 2, n))
            .reduceByKey(Long::sum)
            .collectAsMap()
            .await();

    assertThat(sums).isEqualTo(Map.of(0L, 20L, 1L, 25L));
    var hazelcast = TestMembers.hazelcastOf(NODES.get(0));
    assertThat(
            hazelcast
                .getConfig()
                .getMapConfig("filbert.tracker")
                .getMergePolicyConfig()
                .getPolicy())
        .isEqualTo(DiscardMergePolicy.class.getName());
    filbert.close().await();
    undeployments.forEach(undeploy -> undeploy.get().await());
    assertThat(hazelcast.getMultiMap("__vertx.subs").keySet()).isEmpty();
    Waits.patiently("the threads' end")
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(
                        thread ->
                            thread.getName().startsWith("filbert") && !before.contains(thread)));
  }

  @Test
  void aVerticleWithAnotherSecretFailsToDeploy(@TempDir Path folder) {
    assumeTrue(System.getenv("FILBERT_SECRET") == null);
    String id = NODES.get(0).deployVerticle(VERTICLES.get(0)).await();
    var other = new DeploymentOptions().setConfig(JsonObject.of("state-dir", folder.toString()));

    assertThatThrownBy(() -> NODES.get(1).deployVerticle(VERTICLES.get(1), other).await())
        .hasMessageContaining("secrets differ");
    NODES.get(0).undeploy(id).await();
  }
}
