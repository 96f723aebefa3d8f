package dev.filbert.cluster;

import dev.filbert.config.Settings;
import dev.filbert.transport.Heartbeats;
import io.vertx.core.net.HostAndPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;

/**
 * The checked {@code cluster} section of the settings.
 *
 * @param seeds running nodes to join
 */
record ClusterSettings(
    InetAddress bind,
    String advertise,
    int port,
    int busPort,
    List<HostAndPort> seeds,
    Heartbeats heartbeats,
    Duration startTimeout) {
  private static final int DEFAULT_PORT = 5701;

  /** Blocks while it resolves host names. */
  static ClusterSettings of(Settings settings) {
    InetAddress bind = resolve("cluster.bind", settings.string("cluster.bind"));
    if (!bind.isLoopbackAddress() && !settings.flag("cluster.private-network")) {
      throw new IllegalArgumentException(
          "Refusing to listen on %s, since Hazelcast's port cannot be authenticated. If only trusted hosts can reach it, set cluster.private-network=true."
              .formatted(bind.getHostAddress()));
    }
    String advertise = settings.string("cluster.advertise");
    if (!advertise.isEmpty()) {
      resolve("cluster.advertise", advertise);
    } else if (bind.isAnyLocalAddress()) {
      throw new IllegalArgumentException(
          "With 'cluster.bind' on every interface, 'cluster.advertise' must give the address by"
              + " which other nodes reach this one.");
    }
    List<HostAndPort> seeds =
        settings.strings("cluster.join").stream().map(ClusterSettings::seed).toList();
    for (HostAndPort seed : seeds) {
      if (bind.isLoopbackAddress() && advertise.isEmpty() && isOnAnotherHost(seed)) {
        throw new IllegalArgumentException(
            "Cannot join %s while listening only on loopback, since other nodes connect to this one too. Set 'cluster.bind' to this host's address."
                .formatted(seed));
      }
    }
    return new ClusterSettings(
        bind,
        advertise.isEmpty() ? bind.getHostAddress() : advertise,
        settings.integer("cluster.port", 0, 65535),
        settings.integer("cluster.bus-port", 0, 65535),
        seeds,
        Heartbeats.of(settings),
        settings.duration("cluster.start-timeout"));
  }

  private static HostAndPort seed(String text) {
    HostAndPort seed = HostAndPort.parseAuthority(text, DEFAULT_PORT);
    if (seed == null || seed.host().isEmpty() || seed.port() == 0) {
      throw new IllegalArgumentException("Cannot join '" + text + "': it is not host:port.");
    }
    return seed;
  }

  private static boolean isOnAnotherHost(HostAndPort seed) {
    try {
      InetAddress address = InetAddress.getByName(seed.host());
      return !address.isLoopbackAddress() && NetworkInterface.getByInetAddress(address) == null;
    } catch (IOException unknown) {
      // Joining reports a seed that cannot be found.
      return false;
    }
  }

  private static InetAddress resolve(String key, String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(
          "The setting '%s' must be an address or a known host name, not '%s'."
              .formatted(key, host),
          e);
    }
  }
}
