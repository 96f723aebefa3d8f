package dev.filbert.master.chaos;

import static dev.filbert.master.Node.Role.EXECUTOR;
import static dev.filbert.master.Node.Role.SCHEDULER;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import dev.filbert.cluster.TestMembers;
import dev.filbert.master.Jvm;
import dev.filbert.master.Node.Role;
import dev.filbert.master.NodeMain;
import dev.filbert.master.Waits;
import dev.filbert.master.chaos.Network.Host;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Nodes that are each a process, and a submitter in this JVM. */
final class Testbed implements AutoCloseable {
  /** The roles of each node. */
  enum Layout {
    APART(Set.of(SCHEDULER), Set.of(SCHEDULER), Set.of(EXECUTOR), Set.of(EXECUTOR)),
    TOGETHER(Set.of(Role.values()), Set.of(Role.values()), Set.of(Role.values()));

    @SuppressWarnings("ImmutableEnumChecker") // They are.
    private final List<Set<Role>> nodes;

    @SafeVarargs
    Layout(Set<Role>... nodes) {
      this.nodes = List.of(nodes);
    }
  }

  /** A node's host and disk, and the process that is there now. */
  final class Place {
    final Host host;
    final Set<Role> roles;
    final Path disk = folder.resolve("node" + places.size());
    final Path workDir = disk.resolve("work");
    Jvm jvm;

    Place(Host host, Set<Role> roles) throws IOException, InterruptedException {
      this.host = host;
      this.roles = roles;
      Files.createDirectories(disk);
      if (namespaces) {
        Network.run("mount -t tmpfs -o size=32m disk " + disk);
      }
    }

    void start() throws IOException {
      JsonObject own = settings(host.settings()).put("work-dir", workDir.toString());
      own.put("cluster.port", host.port());
      Path log = Path.of(disk + "-" + ++starts + ".log");
      var args = Stream.concat(Stream.of(own.encode()), roles.stream().map(Role::name));
      jvm = new Jvm(host.prefix(), log, NodeMain.class, args.toArray(String[]::new));
    }

    /** Does what a supervisor does, and tells whether the process had ended. */
    boolean restartIfDead() throws IOException {
      boolean dead = !jvm.handle().isAlive();
      if (dead) {
        Waits.until("the removal of " + disk, () -> !isMember());
        start();
      }
      return dead;
    }

    boolean isMember() {
      return members().contains(host.address());
    }
  }

  final Network network;
  final Path folder;
  final List<Place> places = new ArrayList<>();
  private final boolean namespaces;
  private Filbert filbert;
  private int starts;

  Testbed(Path folder, Layout layout, boolean namespaces) throws IOException, InterruptedException {
    this.folder = folder;
    this.namespaces = namespaces;
    network = new Network(namespaces);
    for (Host host : network.addHosts(layout.nodes.size())) {
      places.add(new Place(host, layout.nodes.get(places.size())));
    }
  }

  void start() throws IOException {
    places.get(0).start();
    places.get(0).jvm.awaitOutput(NodeMain.READY);
    for (Place place : places.subList(1, places.size())) {
      place.start();
    }
    filbert = addSubmitter();
    recover();
  }

  /** Another member in this JVM, for the caller to close. */
  Filbert addSubmitter() {
    JsonObject own = settings(network.ownSettings()).put("work-dir", folder.toString());
    return Filbert.start(new FilbertOptions(own).setMaster("filbert://" + seeds())).await();
  }

  Filbert filbert() {
    return filbert;
  }

  Place leader() {
    List<String> oldestFirst = members();
    return withRole(SCHEDULER).stream()
        .min(Comparator.comparingInt(place -> oldestFirst.indexOf(place.host.address())))
        .orElseThrow();
  }

  List<Place> withRole(Role role) {
    return places.stream().filter(place -> place.roles.contains(role)).toList();
  }

  /** Restarts what has died, and waits until every node is back and every executor has work. */
  void recover() throws IOException {
    for (Place place : places) {
      place.restartIfDead();
      place.jvm.awaitOutput(NodeMain.READY);
    }
    Waits.until("all members", () -> places.stream().allMatch(Place::isMember));
    Waits.until("work on every executor", () -> workingExecutors() == withRole(EXECUTOR).size());
  }

  @Override
  public void close() {
    try {
      if (filbert != null) {
        filbert.close().await();
      }
    } finally {
      places.stream().filter(place -> place.jvm != null).forEach(place -> place.jvm.close());
      network.close();
    }
  }

  private long workingExecutors() {
    Run run = filbert.newRun("roll call");
    List<String> ids =
        run.range(0, 6, 6).map(n -> TaskContext.get().executorId()).collect().await();
    run.close().await();
    return ids.stream().distinct().count();
  }

  private List<String> members() {
    return TestMembers.hazelcastOf(filbert.vertx()).getCluster().getMembers().stream()
        .map(member -> member.getAddress().getHost() + ":" + member.getAddress().getPort())
        .toList();
  }

  private String seeds() {
    return places.stream().map(place -> place.host.address()).collect(Collectors.joining(","));
  }

  /** Short timeouts keep rounds short, and little memory sends map outputs to files. */
  private JsonObject settings(JsonObject host) {
    return host.copy()
        .put("state-dir", folder.resolve("state").toString())
        .put("cluster.join", seeds())
        .put("cluster.heartbeat-interval", "250ms")
        .put("cluster.heartbeat-timeout", "4s")
        .put("executor.cores", 1)
        .put("executor.memory", "256KiB")
        .put("executor.task-memory", "4MiB");
  }
}
