package dev.filbert.master;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.cluster.ClusterMember;
import dev.filbert.cluster.Secrets;
import dev.filbert.config.Settings;
import dev.filbert.executor.ExecutorVerticle;
import dev.filbert.result.ResultGetterVerticle;
import dev.filbert.scheduler.SchedulerVerticle;
import dev.filbert.transport.Fabric;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A long-lived member of a cluster, with some of the verticles, on a Vert.x of its own. */
public final class Node {
  public enum Role {
    SCHEDULER,
    EXECUTOR,
    RESULT_GETTER
  }

  private final Assembly assembly;
  private final Vertx vertx;
  private final int port;
  private @Nullable Filbert filbert;
  private volatile boolean askedToStop;

  /** Blocks until the verticles are deployed. */
  Node(
      Assembly assembly,
      ClusterMember member,
      Settings settings,
      Set<Role> roles,
      @Nullable Consumer<String> onFatal) {
    this.assembly = assembly;
    vertx = member.vertx();
    port = member.port();
    Fabric fabric = assembly.fabricOf(member, vertx);
    if (onFatal != null) {
      member.onFailure(onFatal);
    }
    if (roles.contains(Role.SCHEDULER)) {
      assembly.deploy(vertx, List.of(new SchedulerVerticle(fabric, settings)));
    }
    var results =
        roles.contains(Role.RESULT_GETTER) ? new ResultGetterVerticle(fabric, settings) : null;
    if (results != null) {
      assembly.deploy(vertx, List.of(results));
      filbert = results.filbert(this::shutdown);
    }
    if (roles.contains(Role.EXECUTOR)) {
      var executor = new ExecutorVerticle(fabric, settings);
      if (onFatal != null && roles.size() == 1) {
        executor.onFatal(onFatal);
      }
      assembly.deploy(vertx, List.of(executor));
      Duration patience = settings.duration("executor.shutdown-grace").plusSeconds(5);
      assembly.closeLater(() -> executor.drain().await(patience.toMillis(), TimeUnit.MILLISECONDS));
    }
    if (results != null) {
      assembly.closeLater(results::drain);
    }
    if (onFatal != null) {
      assembly.closeLater(
          () -> {
            if (!askedToStop) {
              onFatal.accept("Code that it runs has closed its Vert.x.");
            }
          });
      assembly.closeLater(Watchdog::haltIfCodeExits);
    }
  }

  /** Joins the nodes of {@code cluster.join}, or founds a cluster if there are none. */
  public static Future<Node> start(FilbertOptions options, Set<Role> roles) {
    return start(options, roles, null);
  }

  /**
   * Starts a node that has a process to itself.
   *
   * @param onFatal gets the reason why the process should now exit: it has lost its Vert.x or
   *     Hazelcast, or it is only an executor, and ran out of memory or has a stuck attempt
   */
  public static Future<Node> start(
      FilbertOptions options, Set<Role> roles, @Nullable Consumer<String> onFatal) {
    JsonObject given = options.toJson();
    return Assembly.build(
        assembly -> {
          Settings settings = SettingsCheck.of(given);
          String secret = Secrets.clusterSecret(settings);
          ClusterMember member = ClusterMember.join(settings, secret, ClusterMember.Kind.NODE);
          return new Node(assembly, member, settings, roles, onFatal);
        });
  }

  public Vertx vertx() {
    return vertx;
  }

  /** The engine's public face, if this node has a result getter. Closing it shuts the node down. */
  public Optional<Filbert> filbert() {
    return Optional.ofNullable(filbert);
  }

  /** The port that other nodes join. */
  public int port() {
    return port;
  }

  /** Lets the executor finish what it has, within {@code executor.shutdown-grace}, then leaves. */
  public Future<Void> shutdown() {
    askedToStop = true;
    return assembly.close();
  }
}
