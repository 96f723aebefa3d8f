package dev.filbert.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.config.Settings;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledIfEnvironmentVariable(named = "FILBERT_SECRET", matches = ".+")
class SecretsTest {
  @TempDir Path folder;

  @Test
  void aSecretIsMadeOnceAndOnlyItsOwnerCanReadIt() throws IOException {
    String secret = Secrets.clusterSecret(settings());

    assertThat(secret).hasSize(64).isEqualTo(Secrets.clusterSecret(settings()));
    assertThat(Secrets.httpToken(settings())).isNotEqualTo(secret);
    assertThat(Files.getPosixFilePermissions(folder.resolve("state/secret")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"abc", "abc\r\n", "\uFEFFabc\n", " abc \n\n"})
  void aFileAsAnEditorSavesItGivesTheSameSecret(String content) throws IOException {
    Files.writeString(Files.createDirectory(folder.resolve("state")).resolve("secret"), content);

    assertThat(Secrets.clusterSecret(settings())).isEqualTo("abc");
  }

  @Test
  void aFolderThatCannotBeMadeIsNamedWithTheRemedy() throws IOException {
    Files.createFile(folder.resolve("state"));

    assertThatThrownBy(() -> Secrets.clusterSecret(settings()))
        .hasMessageContainingAll(folder.toString(), "FILBERT_SECRET", "state-dir");
  }

  private Settings settings() {
    return Settings.of(new JsonObject()).with("state-dir", folder.resolve("state"));
  }
}
