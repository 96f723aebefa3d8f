package dev.filbert.master.chaos;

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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Two schedulers and two executors, each a process, and a submitter in this JVM. */
final class Testbed implements AutoCloseable {
  private static final List<Role> ROLES =
      List.of(Role.SCHEDULER, Role.SCHEDULER, Role.EXECUTOR, Role.EXECUTOR);

  /** A node's host and folder, and the process that is there now. */
  final class Place {
    final Host host;
    final Role role;
    final Path workDir;
    Jvm jvm;

    Place(Host host, Role role, int number) {
      this.host = host;
      this.role = role;
      workDir = folder.resolve(role.name().toLowerCase(Locale.ROOT) + number);
    }

    void start() throws IOException {
      JsonObject own = settings(host.settings()).put("work-dir", workDir.toString());
      own.put("cluster.port", host.port());
      Path log = Path.of(workDir + "-" + ++starts + ".log");
      jvm = new Jvm(host.prefix(), log, NodeMain.class, own.encode(), role.name());
    }

    boolean isMember() {
      return members().contains(host.address());
    }
  }

  final Network network;
  final Path folder;
  private final List<Place> places = new ArrayList<>();
  private Filbert filbert;
  private int starts;

  Testbed(Path folder, boolean namespaces) throws IOException, InterruptedException {
    this.folder = folder;
    network = new Network(namespaces);
    for (Host host : network.addHosts(ROLES.size())) {
      places.add(new Place(host, ROLES.get(places.size()), places.size()));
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
    return withRole(Role.SCHEDULER).stream()
        .min(Comparator.comparingInt(place -> oldestFirst.indexOf(place.host.address())))
        .orElseThrow();
  }

  List<Place> withRole(Role role) {
    return places.stream().filter(place -> place.role == role).toList();
  }

  /** Restarts what has died, and waits until every node is back and every executor has work. */
  void recover() throws IOException {
    for (Place place : places) {
      if (!place.jvm.handle().isAlive()) {
        Waits.until("the removal of " + place.workDir, () -> !place.isMember());
        place.start();
      }
      place.jvm.awaitOutput(NodeMain.READY);
    }
    Waits.until("all members", () -> places.stream().allMatch(Place::isMember));
    Waits.until(
        "work on every executor", () -> workingExecutors() == withRole(Role.EXECUTOR).size());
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
        run.range(0, 4, 4).map(n -> TaskContext.get().executorId()).collect().await();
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
