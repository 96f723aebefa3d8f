package dev.filbert.cluster;

import com.hazelcast.config.AdvancedNetworkConfig;
import com.hazelcast.config.Config;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.ListenerConfig;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MergePolicyConfig;
import com.hazelcast.config.MultiMapConfig;
import com.hazelcast.config.ServerSocketEndpointConfig;
import com.hazelcast.spi.merge.DiscardMergePolicy;
import dev.filbert.transport.Heartbeats;
import dev.filbert.transport.Seal;
import java.time.Duration;
import java.util.HexFormat;
import java.util.UUID;

/** How Filbert sets up a Hazelcast member of its own. */
final class HazelcastConfig {
  /** All members must agree on it. Few partitions make joins and repairs quick. */
  private static final int PARTITIONS = 31;

  /** Hazelcast's own memory of lost members. {@link Seeds} keeps those that matter for longer. */
  private static final Duration REMEMBER_LOST_MEMBERS = Duration.ofSeconds(10);

  private static final Duration MIN_CALL = Duration.ofSeconds(5);
  private static final Duration MAX_JOIN = Duration.ofSeconds(30);
  private static final Duration MAX_HANDOVER = Duration.ofSeconds(15);

  private HazelcastConfig() {}

  static Config of(ClusterSettings cluster, Seeds seeds, String secret, ClusterMember.Kind kind) {
    // The name travels in clear, so it is derived one way and is no key.
    String name = "filbert-" + HexFormat.of().formatHex(Seal.derive(secret, "cluster name"), 0, 16);
    Config config =
        new Config().setClusterName(name).setLiteMember(kind == ClusterMember.Kind.GUEST);
    config.addListenerConfig(new ListenerConfig(seeds));
    config.setClassLoader(HazelcastConfig.class.getClassLoader());
    config.getMemberAttributeConfig().setAttribute("__vertx.nodeId", UUID.randomUUID().toString());
    config.getSerializationConfig().setJavaSerializationFilterConfig(onlyExceptions());
    network(config, cluster, seeds);
    failureDetection(config, cluster.heartbeats());
    maps(config);
    nothingElse(config);
    if (kind == ClusterMember.Kind.OWNER) {
      // Its guests search for it, and a search of its own would only delay its end.
      set(config, "merge.first.run.delay.seconds", Integer.MAX_VALUE);
      set(config, "connection.monitor.interval", 10);
      set(config, "connection.monitor.max.faults", 1);
    }
    return config;
  }

  /** With a member endpoint alone, Hazelcast's clients, REST and Memcache are refused. */
  private static void network(Config config, ClusterSettings cluster, Seeds seeds) {
    ServerSocketEndpointConfig endpoint =
        new ServerSocketEndpointConfig()
            .setPort(cluster.port())
            .setPortAutoIncrement(false)
            .setReuseAddress(true)
            .setPublicAddress(cluster.advertise());
    endpoint.setSocketConnectTimeoutSeconds(5);
    AdvancedNetworkConfig network = config.getAdvancedNetworkConfig();
    JoinConfig join = network.setEnabled(true).setMemberEndpointConfig(endpoint).getJoin();
    join.getMulticastConfig().setEnabled(false);
    join.getAutoDetectionConfig().setEnabled(false);
    join.setTcpIpConfig(seeds);
    set(config, "local.localAddress", cluster.bind().getHostAddress());
    set(config, "socket.server.bind.any", false);
    set(config, "wait.seconds.before.join", 0);
    set(config, "connect.all.wait.seconds", 0);
    set(config, "max.join.seconds", MAX_JOIN.toSeconds());
  }

  /** Hazelcast gives up on a member before sessions do, so that its maps work again by then. */
  private static void failureDetection(Config config, Heartbeats heartbeats) {
    long beat = Math.max(1, heartbeats.interval().toSeconds());
    set(config, "heartbeat.interval.seconds", beat);
    set(
        config,
        "max.no.heartbeat.seconds",
        Math.max(3 * beat, heartbeats.timeout().toSeconds() * 2 / 3));
    // A call that a broken connection has lost holds up the bus, by default for two minutes.
    set(
        config,
        "operation.call.timeout.millis",
        Math.max(MIN_CALL.toMillis(), heartbeats.timeout().toMillis()));
    set(config, "merge.first.run.delay.seconds", 1);
    set(config, "merge.next.run.delay.seconds", 1);
    set(
        config,
        "tcp.join.previously.joined.member.address.retention.seconds",
        REMEMBER_LOST_MEMBERS.toSeconds());
    set(config, "graceful.shutdown.max.wait", MAX_HANDOVER.toSeconds());
    set(config, "shutdownhook.enabled", false);
  }

  /** After a merge, Vert.x publishes its entries again, so those of dead nodes can be discarded. */
  private static void maps(Config config) {
    set(config, "partition.count", PARTITIONS);
    HazelcastFabric.mapConfigs().forEach(config::addMapConfig);
    MergePolicyConfig discard =
        new MergePolicyConfig().setPolicy(DiscardMergePolicy.class.getName());
    config.addMapConfig(new MapConfig("__vertx.nodeInfo").setMergePolicyConfig(discard));
    config.addMultiMapConfig(new MultiMapConfig("__vertx.subs").setMergePolicyConfig(discard));
  }

  private static void nothingElse(Config config) {
    config.getJetConfig().setEnabled(false);
    config.getMetricsConfig().setEnabled(false);
    config.getManagementCenterConfig().setDataAccessEnabled(false);
    set(config, "phone.home.enabled", false);
    set(config, "logging.type", "none");
    set(config, "logging.details.enabled", false);
    set(config, "health.monitoring.level", "OFF");
    set(config, "slow.operation.detector.enabled", false);
    set(config, "event.thread.count", 2);
    set(config, "operation.response.thread.count", 1);
  }

  /** Members send each other exceptions by Java serialisation, and nothing else. */
  private static JavaSerializationFilterConfig onlyExceptions() {
    JavaSerializationFilterConfig filter = new JavaSerializationFilterConfig();
    filter.setDefaultsDisabled(true).getBlacklist().addPrefixes("com.hazelcast.shaded.");
    filter
        .getWhitelist()
        .addPrefixes("com.hazelcast.")
        .addPackages("java.lang")
        .addClasses(
            "[Ljava.lang.StackTraceElement;",
            "java.io.IOException",
            "java.util.ArrayList",
            "java.util.Collections$EmptyList",
            "java.util.UUID",
            "java.util.concurrent.CancellationException",
            "java.util.concurrent.ExecutionException",
            "java.util.concurrent.RejectedExecutionException",
            "java.util.concurrent.TimeoutException");
    return filter;
  }

  private static void set(Config config, String property, Object value) {
    config.setProperty("hazelcast." + property, value.toString());
  }
}
