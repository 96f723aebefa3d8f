package dev.filbert.master.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/**
 * The hosts that nodes run on: all loopback, or each a network namespace on a bridge. Namespaces
 * need this JVM to be root in a private namespace of its own, as {@code scripts/chaos} arranges.
 */
final class Network implements AutoCloseable {
  private static final String SUBNET = "10.77.0.";
  private static final int PORT = 5701;

  /** A host, with the settings and the command prefix of a node that runs on it. */
  record Host(String link, String ip, int port, JsonObject settings, List<String> prefix) {
    String address() {
      return ip + ":" + port;
    }
  }

  private final boolean namespaces;
  private final List<Process> holders = new ArrayList<>();
  private final List<ServerSocket> reserved = new ArrayList<>();

  Network(boolean namespaces) throws IOException, InterruptedException {
    this.namespaces = namespaces;
    if (namespaces) {
      run("ip link set lo up");
      run("ip link add near up type bridge");
      run("ip link add far up type bridge");
      run("ip address add " + SUBNET + "1/24 dev near");
    }
  }

  /** The settings of a node in this JVM. */
  JsonObject ownSettings() {
    return namespaces ? beyondLoopback(SUBNET + 1, "") : new JsonObject();
  }

  List<Host> addHosts(int count) throws IOException, InterruptedException {
    List<Host> hosts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      hosts.add(namespaces ? newNamespace(i + 2) : newLoopbackPort());
    }
    for (ServerSocket socket : reserved) {
      socket.close();
    }
    return hosts;
  }

  /** Leaves these hosts connected to each other, and to no other. */
  void split(List<Host> side) throws IOException, InterruptedException {
    attach(side, "far");
  }

  void heal(List<Host> side) throws IOException, InterruptedException {
    attach(side, "near");
  }

  /** Limits what the host sends and receives. Packets queue for up to half a second. */
  AutoCloseable slow(Host host, int kilobits) throws IOException, InterruptedException {
    String inside = String.join(" ", host.prefix) + " ";
    String limit = " root tbf burst 8k latency 500ms rate " + kilobits + "kbit";
    run("tc qdisc add dev " + host.link + limit);
    run(inside + "tc qdisc add dev eth0" + limit);
    return () -> {
      run("tc qdisc del dev " + host.link + " root");
      run(inside + "tc qdisc del dev eth0 root");
    };
  }

  @Override
  public void close() {
    holders.forEach(Process::destroyForcibly);
  }

  private Host newLoopbackPort() throws IOException {
    ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    reserved.add(socket);
    return new Host("", "127.0.0.1", socket.getLocalPort(), new JsonObject(), List.of());
  }

  private Host newNamespace(int number) throws IOException, InterruptedException {
    // The namespace lasts as long as this process, which ends when its input does.
    Process holder = new ProcessBuilder("unshare", "--net", "sh", "-c", "echo; exec cat").start();
    holders.add(holder);
    assertThat(holder.getInputStream().read()).isEqualTo('\n');
    String enter = "nsenter --net --target " + holder.pid();
    String link = "host" + number;
    String ip = SUBNET + number;
    run("ip link add " + link + " up master near type veth peer name eth0 netns " + holder.pid());
    run(enter + " ip address add " + ip + "/24 dev eth0");
    run(enter + " ip link set eth0 up");
    run(enter + " ip link set lo up");
    // Half of the hosts listen on one address, and half on all.
    JsonObject settings = number % 2 == 0 ? beyondLoopback(ip, "") : beyondLoopback("0.0.0.0", ip);
    return new Host(link, ip, PORT, settings, List.of(enter.split(" ")));
  }

  private static JsonObject beyondLoopback(String bind, String advertise) {
    return JsonObject.of(
        "cluster.bind", bind, "cluster.advertise", advertise, "cluster.private-network", true);
  }

  private static void attach(List<Host> hosts, String bridge)
      throws IOException, InterruptedException {
    for (Host host : hosts) {
      run("ip link set " + host.link + " master " + bridge);
    }
  }

  static void run(String command) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder(command.split(" ")).inheritIO().start().waitFor())
        .as(command)
        .isZero();
  }
}
