package dev.filbert.cluster;

import static dev.filbert.cluster.TestMembers.SETTINGS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import dev.filbert.cluster.ClusterMember.Kind;
import dev.filbert.config.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterMemberTest {
  @RegisterExtension final TestMembers cluster = new TestMembers();

  @ParameterizedTest
  @ValueSource(strings = {"cluster.port", "cluster.bus-port"})
  void aTakenPortIsNamed(String setting) throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(refusal(SETTINGS.with(setting, taken.getLocalPort())))
          .startsWith("Cannot listen on 127.0.0.1:" + taken.getLocalPort())
          .contains(setting);
    }
  }

  @Test
  void aSeedThatDoesNotAnswerIsNamedUnlessItIsThisNode() throws Exception {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Settings joining = SETTINGS.with("cluster.join", "127.0.0.1:" + port);

    assertThat(refusal(joining.with("cluster.start-timeout", "100ms")))
        .isEqualTo("Cannot join the cluster: no node answers at 127.0.0.1:" + port + ".");
    ClusterMember founder = ClusterMember.join(joining.with("cluster.port", port), "s", Kind.NODE);
    assertThat(founder.port()).isEqualTo(port);
    founder.close();
  }

  @Test
  void aWrongSecretIsSuggestedAsTheCause() throws InterruptedException {
    assertThat(refusal(SETTINGS.with("cluster.join", cluster.add().address())))
        .contains("secrets differ", "FILBERT_SECRET");
  }

  @Test
  void listeningBeyondLoopbackNeedsAPrivateNetworkAndAnAddressToAdvertise() {
    Settings everywhere = SETTINGS.with("cluster.bind", "0.0.0.0");

    assertThatThrownBy(() -> ClusterSettings.of(everywhere))
        .hasMessageContaining("cluster.private-network=true");
    assertThatThrownBy(() -> ClusterSettings.of(everywhere.with("cluster.private-network", true)))
        .hasMessageContaining("cluster.advertise");
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1:port", "127.0.0.1:70000", ":5701", "two words"})
  void aMalformedSeedIsQuoted(String seed) {
    assertThatThrownBy(() -> ClusterSettings.of(SETTINGS.with("cluster.join", seed)))
        .hasMessage("Cannot join '" + seed + "': it is not host:port.");
  }

  @Test
  void aNodeThatOthersCouldNotReachIsToldSoBeforeItJoins() {
    assertThatThrownBy(() -> ClusterSettings.of(SETTINGS.with("cluster.join", "192.0.2.1:5701")))
        .hasMessageContainingAll("only on loopback", "cluster.bind");
  }

  @Test
  void aHazelcastClientIsRefusedEvenWithTheClustersName() throws InterruptedException {
    ClusterMember member = cluster.add();
    ClientConfig client =
        new ClientConfig()
            .setClusterName(TestMembers.hazelcastOf(member.vertx()).getConfig().getClusterName());
    client.setProperty("hazelcast.logging.type", "none");
    client
        .getNetworkConfig()
        .addAddress(member.address())
        .getAutoDetectionConfig()
        .setEnabled(false);
    client
        .getConnectionStrategyConfig()
        .getConnectionRetryConfig()
        .setClusterConnectTimeoutMillis(0);

    assertThatThrownBy(() -> HazelcastClient.newHazelcastClient(client))
        .hasMessageContaining("Unable to connect");
  }

  private static String refusal(Settings settings) {
    String message =
        catchThrowable(() -> ClusterMember.join(settings, "s", Kind.NODE)).getMessage();
    assertThat(message).hasLineCount(1);
    return message;
  }
}
