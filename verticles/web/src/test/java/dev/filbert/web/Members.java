package dev.filbert.web;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import dev.filbert.FilbertOptions;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.master.Node;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The two ways to be in a cluster. As a process, it is a member that a test can kill. */
enum Members {
  /** Verticles deployed by name on an application's own clustered Vert.x. */
  BY_NAME {
    @Override
    Member start(int seed, Path folder, Class<? extends Program> program) throws Exception {
      Config config = new Config().setClusterName("test-" + folder.getFileName());
      config
          .getNetworkConfig()
          .setPort(0)
          .getInterfaces()
          .setEnabled(true)
          .clear()
          .addInterface("127.0.0.1");
      config.getMultiMapConfig("__vertx.subs").setValueCollectionType("SET");
      JoinConfig join = config.getNetworkConfig().getJoin();
      join.getMulticastConfig().setEnabled(false);
      join.getAutoDetectionConfig().setEnabled(false);
      join.getTcpIpConfig()
          .setEnabled(true)
          .setMembers(seed == 0 ? List.of() : List.of("127.0.0.1:" + seed));
      config.getJetConfig().setEnabled(false);
      Map.of(
              "phone.home.enabled",
              "false",
              "socket.bind.any",
              "false",
              "wait.seconds.before.join",
              "0",
              "partition.count",
              "31",
              "logging.type",
              "none",
              "shutdownhook.enabled",
              "false")
          .forEach((key, value) -> config.setProperty("hazelcast." + key, value));
      HazelcastClusterManager manager = new HazelcastClusterManager(config);
      VertxOptions options = new VertxOptions();
      options.getEventBusOptions().setHost("127.0.0.1");
      Vertx vertx =
          Vertx.builder().with(options).withClusterManager(manager).buildClustered().await();

      Path classes = Files.createTempDirectory(folder, "services");
      Files.writeString(
          Files.createDirectories(classes.resolve("META-INF/services"))
              .resolve(Program.class.getName()),
          program.getName());
      DeploymentOptions deployment =
          new DeploymentOptions()
              .setConfig(JsonObject.of("executor.cores", 2))
              .setClassLoader(
                  new URLClassLoader(
                      new URL[] {classes.toUri().toURL()}, program.getClassLoader()));
      vertx.deployVerticle("dev.filbert.result.ResultGetterVerticle", deployment).await();
      if (seed == 0) {
        vertx.deployVerticle("dev.filbert.executor.ExecutorVerticle", deployment).await();
        vertx.deployVerticle("dev.filbert.scheduler.SchedulerVerticle", deployment).await();
      }
      int port =
          manager.getHazelcastInstance().getCluster().getLocalMember().getAddress().getPort();
      return new Member(vertx, port, vertx::close);
    }
  },

  /** Filbert's own nodes, on whose bus only sealed messages cross. */
  NODES {
    @Override
    Member start(int seed, Path folder, Class<? extends Program> program) throws Exception {
      FilbertOptions options =
          new FilbertOptions()
              .set("cluster.port", 0)
              .set("executor.cores", 2)
              .set("cluster.join", seed == 0 ? "" : "127.0.0.1:" + seed);
      Node node =
          Node.start(
                  options,
                  seed == 0 ? EnumSet.allOf(Node.Role.class) : Set.of(Node.Role.RESULT_GETTER))
              .await();
      Program instance = program.getConstructor().newInstance();
      node.filbert().orElseThrow().register(instance.name(), instance);
      return new Member(node.vertx(), node.port(), node::shutdown);
    }
  };

  record Member(Vertx vertx, int port, Supplier<Future<Void>> close) {}

  /** Returns a text of the length asked for or, without one, never. */
  public static final class Remote implements Program {
    @Override
    public Future<?> execute(Run run, JsonObject args) {
      return args.containsKey("length")
          ? Future.succeededFuture("x".repeat(args.getInteger("length")))
          : Promise.promise().future();
    }
  }

  /** Starts a result getter with one program. The first member also schedules and executes. */
  abstract Member start(int seed, Path folder, Class<? extends Program> program) throws Exception;

  /** Starts a member with {@link Remote} in a process of its own. */
  Process fork(int seed, Path folder) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return new ProcessBuilder(
            java,
            "-XX:TieredStopAtLevel=1",
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            System.getProperty("java.class.path"),
            Members.class.getName(),
            name(),
            Integer.toString(seed),
            folder.toString())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("member.log").toFile())
        .start();
  }

  public static void main(String[] args) throws Exception {
    try {
      valueOf(args[0]).start(Integer.parseInt(args[1]), Path.of(args[2]), Remote.class);
      System.in.readAllBytes(); // Until the test's process has gone.
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }
}
