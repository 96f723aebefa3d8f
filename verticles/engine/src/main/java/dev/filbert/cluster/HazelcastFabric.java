package dev.filbert.cluster;

import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MergePolicyConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.spi.merge.DiscardMergePolicy;
import com.hazelcast.spi.merge.PutIfAbsentMergePolicy;
import dev.filbert.config.Settings;
import dev.filbert.transport.Exchange;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.Heartbeats;
import dev.filbert.transport.SharedMap;
import dev.filbert.transport.Wire;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** The fabric of a node whose Vert.x is clustered by Hazelcast. */
final class HazelcastFabric extends Fabric {
  private static final long CLOSE_SECONDS = 5;

  private final Supplier<Future<Void>> close;

  private HazelcastFabric(
      Exchange exchange,
      boolean busTrusted,
      Function<String, SharedMap> maps,
      Supplier<Future<Void>> close) {
    super(exchange, busTrusted, maps);
    this.close = close;
  }

  /**
   * Joins the Filbert nodes of a cluster. It blocks, and must run on a plain thread.
   *
   * @param home where the verticles run, which need not be the {@code clustered} Vert.x
   */
  static HazelcastFabric join(
      Vertx clustered, Vertx home, Settings settings, String secret, boolean busTrusted) {
    if (!(OwnVertx.clusterManagerOf(clustered) instanceof HazelcastClusterManager manager)) {
      throw new IllegalArgumentException("Filbert needs a Vert.x that is clustered by Hazelcast.");
    }

    Heartbeats heartbeats = Heartbeats.of(settings);
    HazelcastInstance hazelcast = manager.getHazelcastInstance();
    for (MapConfig map : mapConfigs()) {
      if (!hazelcast.getConfig().getMapConfigs().containsKey(map.getName())) {
        hazelcast.getConfig().addMapConfig(map);
      }
    }
    MapCalls calls = new MapCalls(heartbeats.timeout().multipliedBy(2));
    Membership membership = new Membership(clustered, manager);
    Wire wire = new Wire(clustered, membership.members(), heartbeats, secret);
    Supplier<Future<Void>> close =
        () -> {
          membership.close();
          calls.close();
          return wire.close().timeout(CLOSE_SECONDS, TimeUnit.SECONDS).otherwiseEmpty();
        };
    Future<Exchange> connected = wire.connect(home, manager.getNodeInfo().host());
    Exchange exchange = connected.recover(e -> close.get().transform(closed -> connected)).await();
    membership.stayFindable(heartbeats.interval().multipliedBy(2));
    return new HazelcastFabric(
        exchange,
        busTrusted,
        name -> new HazelcastMap(hazelcast.getMap(name), secret, calls),
        close);
  }

  /**
   * In a merge the losing side's entries are discarded, or deleted ones would come back. The
   * records of runs are kept: one that comes back does no harm, and one that is lost could start a
   * run twice.
   */
  static List<MapConfig> mapConfigs() {
    return List.of(
        mapConfig(TRACKER, 1, DiscardMergePolicy.class),
        mapConfig(CHUNKS, 0, DiscardMergePolicy.class),
        mapConfig(REGISTRY, 1, PutIfAbsentMergePolicy.class));
  }

  private static MapConfig mapConfig(String name, int backups, Class<?> mergePolicy) {
    return new MapConfig(name)
        .setBackupCount(backups)
        .setMergePolicyConfig(new MergePolicyConfig().setPolicy(mergePolicy.getName()));
  }

  /** Never fails: a subscription that cannot be removed now goes with its node. */
  Future<Void> close() {
    return close.get();
  }
}
