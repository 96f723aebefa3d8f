package dev.filbert.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.PemTrustOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebVerticleTest {
  private final Vertx vertx = Vertx.vertx();

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  @Test
  void withoutAResultGetterItIsLiveButNotReady() {
    int port = deploy(JsonObject.of("web.port", 0));

    assertThat(RawHttp.status(port, "GET /health/live HTTP/1.1", "Host: localhost")).isEqualTo(200);
    assertThat(RawHttp.status(port, "GET /health/ready HTTP/1.1", "Host: localhost"))
        .isEqualTo(503);
  }

  @Test
  void badSettingsAndATakenPortAreNamed() throws IOException {
    assertThatThrownBy(() -> deploy(JsonObject.of("web.tls.key", "key.pem")))
        .hasMessageContaining("web.tls.certificate");
    assertThatThrownBy(() -> deploy(JsonObject.of("web.allowed-origins", "*")))
        .hasMessageContaining("web.allowed-origins");
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(() -> deploy(JsonObject.of("web.port", taken.getLocalPort())))
          .hasMessageContaining("another web.port");
    }
  }

  @Test
  void pemFilesTurnHttpsOn(@TempDir Path folder) throws Exception {
    Path store = folder.resolve("store.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    new ProcessBuilder(
            keytool,
            "-genkeypair",
            "-keyalg",
            "RSA",
            "-dname",
            "CN=localhost",
            "-alias",
            "web",
            "-storepass",
            "password",
            "-keystore",
            store.toString())
        .start()
        .waitFor();
    KeyStore keys = KeyStore.getInstance(store.toFile(), "password".toCharArray());
    String certificate = writePem(folder, "CERTIFICATE", keys.getCertificate("web").getEncoded());
    String key =
        writePem(folder, "PRIVATE KEY", keys.getKey("web", "password".toCharArray()).getEncoded());

    int port =
        deploy(
            JsonObject.of("web.port", 0, "web.tls.certificate", certificate, "web.tls.key", key));

    HttpClientAgent client =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setSsl(true)
                .setTrustOptions(new PemTrustOptions().addCertPath(certificate)));
    assertThat(
            client
                .request(HttpMethod.GET, port, "localhost", "/health/live")
                .compose(request -> request.send())
                .await()
                .statusCode())
        .isEqualTo(200);
    client.close().await();
  }

  private static String writePem(Path folder, String label, byte[] der) throws IOException {
    String text =
        "-----BEGIN %s-----\n%s\n-----END %s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(der), label);
    return Files.writeString(folder.resolve(label), text).toString();
  }

  private int deploy(JsonObject config) {
    WebVerticle web = new WebVerticle();
    vertx.deployVerticle(web, new DeploymentOptions().setConfig(config)).await();
    return web.port();
  }
}
