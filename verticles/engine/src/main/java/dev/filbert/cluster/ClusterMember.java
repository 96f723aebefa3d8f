package dev.filbert.cluster;

import com.hazelcast.cluster.MembershipEvent;
import com.hazelcast.cluster.MembershipListener;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import com.hazelcast.logging.LogEvent;
import com.hazelcast.spi.exception.RetryableException;
import dev.filbert.config.Settings;
import io.vertx.core.Vertx;
import io.vertx.core.eventbus.EventBusOptions;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import org.slf4j.LoggerFactory;

/** A Hazelcast member of Filbert's own, and the Vert.x that it clusters. The calls block. */
public final class ClusterMember {
  private static final int CONNECT_MILLIS = 5000;
  private static final long CLOSE_SECONDS = 15;

  /** What a member is to its cluster. */
  public enum Kind {
    /** Holds a share of the maps, and hands it over when it leaves. */
    NODE,
    /** Holds all of the maps of a cluster that ends with it. */
    OWNER,
    /** Holds nothing, so its coming and going moves no data. */
    GUEST
  }

  private final Settings settings;
  private final String secret;
  private final Kind kind;
  private final HazelcastInstance hazelcast;
  private final Vertx vertx;
  private volatile boolean leaving;

  private ClusterMember(
      Settings settings,
      ClusterSettings cluster,
      String secret,
      Kind kind,
      HazelcastInstance hazelcast) {
    this.settings = settings;
    this.secret = secret;
    this.kind = kind;
    this.hazelcast = hazelcast;
    // Only a node has an operator who wants to read of the others.
    Level level = kind == Kind.NODE ? Level.WARNING : Level.SEVERE;
    hazelcast.getLoggingService().addLogListener(level, this::log);
    if (kind == Kind.NODE) {
      hazelcast.getCluster().addMembershipListener(new Arrivals());
    }
    try {
      vertx = clusterVertx(cluster);
    } catch (Exception e) {
      leave();
      throw Joining.explain(e, cluster.bind(), cluster.busPort(), "cluster.bus-port");
    }
  }

  /** Joins the nodes of {@code cluster.join}, or founds a cluster if there are none. */
  public static ClusterMember join(Settings settings, String secret, Kind kind)
      throws InterruptedException {
    ClusterSettings cluster = ClusterSettings.of(settings);
    HazelcastInstance hazelcast = new Joining(cluster, secret, kind).throughSeeds();
    return new ClusterMember(settings, cluster, secret, kind, hazelcast);
  }

  /** Joins as a guest of a node that may still be starting; {@code owner} waits for its address. */
  public static ClusterMember joinLater(Settings settings, String secret, Supplier<String> owner) {
    ClusterSettings cluster = ClusterSettings.of(settings);
    HazelcastInstance hazelcast = new Joining(cluster, secret, Kind.GUEST).through(owner);
    return new ClusterMember(settings, cluster, secret, Kind.GUEST, hazelcast);
  }

  public Vertx vertx() {
    return vertx;
  }

  /** Hazelcast's port. */
  public int port() {
    return hazelcast.getCluster().getLocalMember().getAddress().getPort();
  }

  /** What others join, as host:port. */
  public String address() {
    return Seeds.format(hazelcast.getCluster().getLocalMember().getAddress());
  }

  /** Opens this member's fabric, for verticles that run on {@code home}. */
  public FabricLease openFabric(Vertx home) {
    return FabricLease.take(
        vertx, secret, () -> HazelcastFabric.join(vertx, home, settings, secret, false));
  }

  /** Tells the listener if Hazelcast stops by itself, as it does when memory runs out. */
  public void onFailure(Consumer<String> listener) {
    hazelcast
        .getLifecycleService()
        .addLifecycleListener(
            event -> {
              if (event.getState() == LifecycleState.SHUTTING_DOWN && !leaving) {
                listener.accept("Hazelcast has shut down, so this node is out of the cluster.");
              }
            });
  }

  public void close() throws TimeoutException {
    leaving = true;
    try {
      vertx.close().await(CLOSE_SECONDS, TimeUnit.SECONDS);
    } finally {
      leave();
    }
  }

  private void leave() {
    if (kind == Kind.OWNER) {
      hazelcast.getLifecycleService().terminate();
    } else {
      hazelcast.shutdown();
    }
  }

  private Vertx clusterVertx(ClusterSettings cluster) throws TimeoutException {
    long silence = cluster.heartbeats().timeout().toMillis();
    EventBusOptions bus =
        new EventBusOptions()
            .setHost(cluster.bind().getHostAddress())
            .setPort(cluster.busPort())
            .setClusterPublicHost(cluster.advertise())
            .setConnectTimeout(CONNECT_MILLIS)
            .setClusterPingInterval(silence / 2)
            .setClusterPingReplyInterval(silence);
    // On one loop, a message gets from the socket to its verticle without waking a second thread.
    int loops = kind == Kind.NODE ? Math.max(2, Runtime.getRuntime().availableProcessors()) : 1;
    Vertx clustered =
        Vertx.builder()
            .with(OwnVertx.options().setEventBusOptions(bus).setEventLoopPoolSize(loops))
            .withClusterManager(new Manager())
            .buildClustered()
            .await(cluster.startTimeout().toMillis(), TimeUnit.MILLISECONDS);
    clustered.eventBus().serializableChecker(className -> false);
    return clustered;
  }

  /** Vert.x logs an error if leaving interrupts its clean-up after another member. */
  private final class Manager extends HazelcastClusterManager implements OwnVertx.OwnManager {
    Manager() {
      super(hazelcast);
    }

    @Override
    public void memberRemoved(MembershipEvent event) {
      if (!leaving) {
        super.memberRemoved(event);
      }
    }
  }

  private static final class Arrivals implements MembershipListener {
    @Override
    public void memberAdded(MembershipEvent event) {
      log(event, "joined");
    }

    @Override
    public void memberRemoved(MembershipEvent event) {
      log(event, "left");
    }

    private void log(MembershipEvent event, String deed) {
      String address = Seeds.format(event.getMember().getAddress());
      LoggerFactory.getLogger(ClusterMember.class)
          .info("{} has {}. Members: {}.", address, deed, event.getMembers().size());
    }
  }

  /** Hazelcast warns dozens of times of one member's pause or death. */
  private void log(LogEvent event) {
    if (!leaving) {
      var record = event.getLogRecord();
      var logger = LoggerFactory.getLogger(ClusterMember.class);
      Throwable cause = record.getThrown();
      if (record.getLevel().equals(Level.SEVERE) && !(cause instanceof RetryableException)) {
        logger.warn(record.getMessage(), cause);
      } else {
        logger.debug(record.getMessage(), cause);
      }
    }
  }
}
