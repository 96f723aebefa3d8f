package dev.filbert.cluster;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.vertx.core.net.HostAndPort;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Starts a Hazelcast member. One that no seed admits forms a cluster of its own without an error,
 * so this finds out why, and says it. The calls block.
 */
final class Joining {
  /** Nodes that are started together may wait this long for their seed. */
  private static final Duration SEED_PATIENCE = Duration.ofSeconds(10);

  private static final int PROBE_MILLIS = 1000;
  private static final int PROBE_PAUSE_MILLIS = 200;

  private final ClusterSettings cluster;
  private final String secret;
  private final ClusterMember.Kind kind;

  Joining(ClusterSettings cluster, String secret, ClusterMember.Kind kind) {
    // Before any member exists, Hazelcast prints advice on JVM flags through a shared logger.
    com.hazelcast.logging.Logger.newLoggerFactory("none");
    this.cluster = cluster;
    this.secret = secret;
    this.kind = kind;
  }

  /** Joins the seeds. Only a node that has none, or is one of them, may end up alone. */
  HazelcastInstance throughSeeds() throws InterruptedException {
    List<HostAndPort> others = cluster.seeds().stream().filter(seed -> !isSelf(seed)).toList();
    boolean mayFound = others.isEmpty() || others.size() < cluster.seeds().size();
    for (int tries = 1; ; tries++) {
      HazelcastInstance member =
          start(new Seeds(others.stream().map(Object::toString).toList(), null));
      if (member.getCluster().getMembers().size() > 1
          || (mayFound && others.stream().noneMatch(Joining::answers))
          || (mayFound && tries == 1 && isJoinedAsFirstSeed(member))) {
        return member;
      }
      member.getLifecycleService().terminate();
      HostAndPort seed = awaitAny(others);
      // At first, the seed may only just have started, or be starting over like this one.
      if (tries > (mayFound ? 2 : 1)) {
        throw new IllegalStateException(
            "The node at %s did not admit this one, most likely because their secrets differ. Give every node the same FILBERT_SECRET."
                .formatted(seed));
      }
    }
  }

  /** Seeds that start together may each end up alone. The first stays, for the others to join. */
  private boolean isJoinedAsFirstSeed(HazelcastInstance member) throws InterruptedException {
    if (cluster.seeds().stream().takeWhile(seed -> !isSelf(seed)).anyMatch(Joining::answers)) {
      return false;
    }
    long start = System.nanoTime();
    while (member.getCluster().getMembers().size() == 1) {
      if (System.nanoTime() - start > SEED_PATIENCE.toNanos()) {
        return false;
      }
      Thread.sleep(PROBE_PAUSE_MILLIS);
    }
    return true;
  }

  /** Joins the node that {@code owner} names, which is asked only once all else has started. */
  HazelcastInstance through(Supplier<String> owner) {
    return start(new Seeds(List.of(), owner));
  }

  /** The error for a port that cannot be opened, if that is what {@code failure} is about. */
  static RuntimeException explain(Exception failure, InetAddress bind, int port, String setting) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof BindException) {
        return new IllegalStateException(
            "Cannot listen on %s:%d (%s). Check the settings 'cluster.bind' and '%s'."
                .formatted(bind.getHostAddress(), port, cause.getMessage(), setting),
            failure);
      }
    }
    return new IllegalStateException("Cannot join the cluster: " + failure.getMessage(), failure);
  }

  private HazelcastInstance start(Seeds seeds) {
    if (cluster.busPort() != 0) {
      requireFreeBusPort();
    }
    try {
      return Hazelcast.newHazelcastInstance(HazelcastConfig.of(cluster, seeds, secret, kind));
    } catch (RuntimeException e) {
      throw explain(e, cluster.bind(), cluster.port(), "cluster.port");
    }
  }

  /** Found only after joining, a taken port would cost the cluster two rounds of migration. */
  private void requireFreeBusPort() {
    try {
      new ServerSocket(cluster.busPort(), 1, cluster.bind()).close();
    } catch (IOException e) {
      throw explain(e, cluster.bind(), cluster.busPort(), "cluster.bus-port");
    }
  }

  private HostAndPort awaitAny(List<HostAndPort> seeds) throws InterruptedException {
    long patience = Math.min(SEED_PATIENCE.toNanos(), cluster.startTimeout().toNanos());
    long start = System.nanoTime();
    do {
      Optional<HostAndPort> answering = seeds.stream().filter(Joining::answers).findFirst();
      if (answering.isPresent()) {
        return answering.get();
      }
      Thread.sleep(PROBE_PAUSE_MILLIS);
    } while (System.nanoTime() - start < patience);
    throw new IllegalStateException(
        "Cannot join the cluster: no node answers at %s."
            .formatted(seeds.stream().map(Object::toString).collect(Collectors.joining(" or "))));
  }

  private boolean isSelf(HostAndPort seed) {
    InetSocketAddress address = new InetSocketAddress(seed.host(), seed.port());
    return address.equals(new InetSocketAddress(cluster.bind(), cluster.port()))
        || address.equals(new InetSocketAddress(cluster.advertise(), cluster.port()));
  }

  private static boolean answers(HostAndPort seed) {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(seed.host(), seed.port()), PROBE_MILLIS);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
