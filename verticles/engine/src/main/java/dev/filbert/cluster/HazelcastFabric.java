package dev.filbert.cluster;

import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MergePolicyConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.spi.merge.DiscardMergePolicy;
import dev.filbert.config.Settings;
import dev.filbert.transport.Exchange;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.Heartbeats;
import dev.filbert.transport.SharedMap;
import dev.filbert.transport.Wire;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The fabric of a node whose Vert.x is clustered by Hazelcast. */
public final class HazelcastFabric implements Fabric {
  private static final String TRACKER = "filbert.tracker";
  private static final String CHUNKS = "filbert.chunks";
  private static final String REGISTRY = "filbert.registry";
  private static final long CLOSE_SECONDS = 5;

  private final boolean busTrusted;
  private final Membership membership;
  private final Wire wire;
  private final MapCalls calls;
  private final SharedMap tracker;
  private final SharedMap chunks;
  private final SharedMap registry;
  private final Exchange exchange;

  /**
   * Joins the Filbert nodes of a cluster. It blocks, and must run on a plain thread.
   *
   * @param home where the verticles run, which need not be the {@code clustered} Vert.x
   */
  HazelcastFabric(
      Vertx clustered, Vertx home, Settings settings, String secret, boolean busTrusted) {
    if (!(((VertxInternal) clustered).clusterManager()
        instanceof HazelcastClusterManager manager)) {
      throw new IllegalArgumentException("Filbert needs a Vert.x that is clustered by Hazelcast.");
    }
    this.busTrusted = busTrusted;
    Heartbeats heartbeats = Heartbeats.of(settings);
    HazelcastInstance hazelcast = manager.getHazelcastInstance();
    for (MapConfig map : mapConfigs()) {
      if (!hazelcast.getConfig().getMapConfigs().containsKey(map.getName())) {
        hazelcast.getConfig().addMapConfig(map);
      }
    }
    calls = new MapCalls(heartbeats.timeout().multipliedBy(2));
    tracker = new HazelcastMap(hazelcast.getMap(TRACKER), secret, calls);
    chunks = new HazelcastMap(hazelcast.getMap(CHUNKS), secret, calls);
    registry = new HazelcastMap(hazelcast.getMap(REGISTRY), secret, calls);
    membership = new Membership(clustered, manager);
    wire = new Wire(clustered, membership.members(), heartbeats, secret);
    Future<Exchange> connected = wire.connect(home, manager.getNodeInfo().host());
    exchange = connected.recover(e -> close().transform(closed -> connected)).await();
    membership.stayFindable(heartbeats.interval().multipliedBy(2));
  }

  /** In a merge the losing side's entries are discarded, or deleted ones would come back. */
  static List<MapConfig> mapConfigs() {
    MergePolicyConfig discard =
        new MergePolicyConfig().setPolicy(DiscardMergePolicy.class.getName());
    return Stream.of(TRACKER, CHUNKS, REGISTRY)
        .map(name -> new MapConfig(name).setBackupCount(name.equals(CHUNKS) ? 0 : 1))
        .map(map -> map.setMergePolicyConfig(discard))
        .toList();
  }

  /** Never fails: a subscription that cannot be removed now goes with its node. */
  Future<Void> close() {
    membership.close();
    calls.close();
    return wire.close().timeout(CLOSE_SECONDS, TimeUnit.SECONDS).otherwiseEmpty();
  }

  @Override
  public boolean isLocal() {
    return false;
  }

  @Override
  public boolean isBusTrusted() {
    return busTrusted;
  }

  @Override
  public SharedMap tracker() {
    return tracker;
  }

  @Override
  public SharedMap chunks() {
    return chunks;
  }

  @Override
  public SharedMap registry() {
    return registry;
  }

  @Override
  public Exchange exchange() {
    return exchange;
  }
}
