package dev.filbert.spi;

import io.vertx.core.http.HttpMethod;
import java.net.URL;
import java.util.StringJoiner;

/**
 * A library whose version the application may choose. It is judged by which classes it has, since
 * merged jars lose their manifests, and a start loads most of those classes anyway.
 */
public enum Prerequisite {
  VERTX(
      "Vert.x 5",
      "io.vertx.core.Vertx",
      "io.vertx.core.VerticleBase",
      "io.vertx:vertx-stack-depchain"),
  NETTY(
      "Netty 4.2",
      "io.netty.channel.Channel",
      "io.netty.channel.MultiThreadIoEventLoopGroup",
      "io.netty:netty-bom"),
  JACKSON(
      "Jackson 2.16",
      "com.fasterxml.jackson.core.JsonParser",
      "com.fasterxml.jackson.core.StreamWriteConstraints",
      "com.fasterxml.jackson:jackson-bom"),
  HAZELCAST(
      "Hazelcast 5.4",
      "com.hazelcast.core.Hazelcast",
      "com.hazelcast.config.UserCodeNamespaceConfig",
      "com.hazelcast:hazelcast"),
  VERTX_HAZELCAST(
      "vertx-hazelcast 5",
      "io.vertx.spi.cluster.hazelcast.HazelcastClusterManager",
      "io.vertx.spi.cluster.hazelcast.spi.HazelcastObjectProvider",
      "io.vertx:vertx-hazelcast");

  private final String oldest;
  private final String inEveryVersion;
  private final String sinceOldest;
  private final String artifact;

  Prerequisite(String oldest, String inEveryVersion, String sinceOldest, String artifact) {
    this.oldest = oldest;
    this.inEveryVersion = inEveryVersion;
    this.sinceOldest = sinceOldest;
    this.artifact = artifact;
  }

  /** Fails unless a cluster can be started or joined. */
  public static void requireForCluster() {
    require("A cluster", HAZELCAST, VERTX_HAZELCAST);
  }

  /** Fails if Vert.x's HTTP cannot load, since that uses what Netty has only just added. */
  public static void requireForHttp() {
    try {
      HttpMethod.valueOf("GET");
    } catch (LinkageError e) {
      throw new IllegalStateException(
          "HTTP needs the Netty that Vert.x was built with, " + NETTY.faultAndRemedy(), e);
    }
  }

  static void requireForAnyMaster() {
    require("Filbert", VERTX, NETTY, JACKSON);
  }

  private static void require(String user, Prerequisite... libraries) {
    StringJoiner faults = new StringJoiner("\n");
    for (Prerequisite library : libraries) {
      if (!library.isRecent()) {
        faults.add(user + " needs " + library.oldest + " or later, " + library.faultAndRemedy());
      }
    }
    if (faults.length() > 0) {
      throw new IllegalStateException(faults.toString());
    }
  }

  private String faultAndRemedy() {
    URL old =
        Prerequisite.class
            .getClassLoader()
            .getResource(inEveryVersion.replace('.', '/') + ".class");
    return old == null
        ? "which is not on the class path. Add it, or remove its exclusion from your build."
        : "but %s is older. Put a newer %s first in your build's dependency management."
            .formatted(old.getPath().replaceAll(".*/([^/]+\\.jar)/?!.*", "$1"), artifact);
  }

  private boolean isRecent() {
    try {
      Class.forName(sinceOldest, false, Prerequisite.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException | NoClassDefFoundError absent) {
      return false;
    }
  }
}
