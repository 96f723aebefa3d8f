package dev.filbert.master;

import dev.filbert.Filbert;
import dev.filbert.cluster.ClusterMember;
import dev.filbert.cluster.ClusterMember.Kind;
import dev.filbert.cluster.OwnVertx;
import dev.filbert.cluster.Secrets;
import dev.filbert.config.Settings;
import dev.filbert.executor.ExecutorVerticle;
import dev.filbert.master.MasterPlugin.Invitation;
import dev.filbert.master.MasterPlugin.Workers;
import dev.filbert.result.ResultGetterVerticle;
import dev.filbert.scheduler.SchedulerVerticle;
import dev.filbert.spi.Launcher;
import dev.filbert.spi.Prerequisite;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.LocalFabric;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Starts what the setting {@code master} names. Each start runs on a plain thread of its own. */
public final class Masters implements Launcher {
  private static final String REMOTE = "filbert://";
  private static final String FORMS =
      "local, local[N], local[*], local[N,F], filbert://host:port[,host:port], cluster";

  /**
   * How long a submitter waits to hear of a running cluster's executors, whose cores are its runs'
   * default parallelism. It then starts without, since they may be deployed later.
   */
  private static final long INTRODUCTION_SECONDS = 5;

  @Override
  public Future<Filbert> start(@Nullable Vertx vertx, JsonObject given) {
    return Assembly.build(assembly -> start(assembly, vertx, SettingsCheck.of(given)));
  }

  private static Filbert start(Assembly assembly, @Nullable Vertx vertx, Settings settings)
      throws Exception {
    String master = settings.string("master").strip();
    if (vertx != null
        && vertx.isClustered()
        && !master.equals("cluster")
        && OwnVertx.isClusteredByFilbert(vertx)) {
      throw new IllegalArgumentException(
          "This Vert.x belongs to another Filbert's cluster, whose public addresses a second master would take over or expose. Start '%s' without it."
              .formatted(master));
    }
    Optional<Settings> local = localSettings(master, settings);
    if (local.isPresent()) {
      return local(assembly, vertx, local.get());
    } else if (master.startsWith(REMOTE)) {
      return remote(
          assembly, vertx, settings.with("cluster.join", master.substring(REMOTE.length())));
    } else if (master.equals("cluster")) {
      return onGivenCluster(assembly, vertx, settings);
    }
    StringJoiner forms = new StringJoiner(", ").add(FORMS);
    for (MasterPlugin plugin : ServiceLoader.load(MasterPlugin.class)) {
      Optional<Workers> workers = plugin.claim(master);
      if (workers.isPresent()) {
        return withWorkers(assembly, vertx, workers.get().adjust(settings), workers.get());
      }
      forms.add(plugin.form());
    }
    throw new IllegalArgumentException(
        "Unknown master '" + master + "'. Use one of: " + forms + ".");
  }

  private static Optional<Settings> localSettings(String master, Settings settings) {
    List<String> arguments = master.equals("local") ? List.of("1") : Brackets.of(master, "local");
    if (arguments.isEmpty() || arguments.size() > 2) {
      return Optional.empty();
    }
    if (!arguments.get(0).equals("*")) {
      settings =
          settings.with("executor.cores", Brackets.positive(master, arguments.get(0), FORMS));
    }
    String failures = "scheduler.max-task-failures";
    if (arguments.size() == 2) {
      settings = settings.with(failures, Brackets.positive(master, arguments.get(1), FORMS));
    }
    return Optional.of(settings.isGiven(failures) ? settings : settings.with(failures, 1));
  }

  private static Filbert local(Assembly assembly, @Nullable Vertx given, Settings settings) {
    Vertx vertx = given == null ? assembly.newVertx() : given;
    Fabric fabric = new LocalFabric(vertx);
    var results = new ResultGetterVerticle(fabric, settings);
    var scheduler = new SchedulerVerticle(fabric, settings);
    assembly.deploy(vertx, List.of(scheduler, new ExecutorVerticle(fabric, settings), results));
    results.awaitExecutors(1).await();
    return results.filbert(assembly::close);
  }

  private static Filbert remote(Assembly assembly, @Nullable Vertx given, Settings settings)
      throws InterruptedException {
    if (settings.strings("cluster.join").isEmpty()) {
      throw new IllegalArgumentException("The master filbert:// needs a host:port to join.");
    }
    Prerequisite.requireForCluster();
    Settings anyPort = withFreePortUnlessChosen(settings);
    ClusterMember member = ClusterMember.join(anyPort, Secrets.clusterSecret(settings), Kind.GUEST);
    Vertx vertx = given == null ? member.vertx() : given;
    var results = new ResultGetterVerticle(assembly.fabricOf(member, vertx), settings);
    assembly.deploy(vertx, List.of(results));
    return introduced(assembly, results);
  }

  private static Filbert onGivenCluster(
      Assembly assembly, @Nullable Vertx vertx, Settings settings) {
    if (vertx == null || !vertx.isClustered()) {
      throw new IllegalArgumentException(
          "The master 'cluster' needs a clustered Vert.x: pass yours to Filbert.start(vertx,"
              + " options), or join running nodes with filbert://host:port.");
    }
    var results = new ResultGetterVerticle();
    assembly.deploy(vertx, List.of(results), new DeploymentOptions().setConfig(settings.toJson()));
    return introduced(assembly, results);
  }

  private static Filbert introduced(Assembly assembly, ResultGetterVerticle results) {
    try {
      results.awaitExecutors(1).await(INTRODUCTION_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException none) {
      // A job that finds no executor says so itself.
    }
    return results.filbert(assembly::close);
  }

  private static Filbert withWorkers(
      Assembly assembly, @Nullable Vertx given, Settings settings, Workers workers)
      throws Exception {
    Prerequisite.requireForCluster();
    String secret = Secrets.generate();
    CompletableFuture<String> address = new CompletableFuture<>();
    Promise<Void> ready = Promise.promise();
    // Leaving is quick and silent only while the other members are still there.
    assembly.closeLast(workers::stop);
    workers.start(
        new Invitation(settings, secret, address),
        reason -> ready.tryFail(new IllegalStateException(reason)));

    Settings alone = withFreePortUnlessChosen(settings).with("cluster.join", "");
    ClusterMember member = ClusterMember.join(alone, secret, Kind.OWNER);
    address.complete(member.address());
    Vertx vertx = given == null ? member.vertx() : given;
    Fabric fabric = assembly.fabricOf(member, vertx);
    var results = new ResultGetterVerticle(fabric, settings);
    assembly.deploy(vertx, List.of(new SchedulerVerticle(fabric, settings), results));
    assembly.closeLater(workers::prepareToStop);
    results.awaitExecutors(workers.executors()).onComplete(ready::tryComplete, ready::tryFail);
    ready.future().await();
    return results.filbert(assembly::close);
  }

  /** The default port is for nodes, one of which may well run on this host. */
  private static Settings withFreePortUnlessChosen(Settings settings) {
    String standard = Settings.of(new JsonObject()).string("cluster.port");
    return settings.string("cluster.port").equals(standard)
        ? settings.with("cluster.port", 0)
        : settings;
  }
}
