package dev.filbert.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SettingsTest {
  @Test
  void nestedAndDottedKeysOverrideTheDefaultsAndTheLaterWins() {
    Settings settings =
        Settings.of(
            new JsonObject()
                .put("executor", new JsonObject().put("cores", 3).put("memory", "1GiB"))
                .put("executor.cores", "5"));

    assertThat(settings.integer("executor.cores", 0, 9)).isEqualTo(5);
    assertThat(settings.bytes("executor.memory")).isEqualTo(1L << 30);
    assertThat(settings.duration("cluster.heartbeat-timeout")).isEqualTo(Duration.ofSeconds(15));
    assertThat(Settings.of(settings.toJson()).toJson()).isEqualTo(settings.toJson());
  }

  @Test
  void aMisspeltKeyNamesTheNearestValidOne() {
    assertThatThrownBy(() -> Settings.of(new JsonObject().put("executor.cors", 2)))
        .hasMessage("Unknown setting 'executor.cors'. Did you mean 'executor.cores'?");
    assertThatThrownBy(() -> Settings.of(new JsonObject().put("scheduler.pools.etl.wieght", 2)))
        .hasMessageEndingWith("Did you mean 'scheduler.pools.etl.weight'?");
  }

  @Test
  void aBadValueNamesItsKeyAndWhatIsExpected() {
    Settings settings =
        Settings.of(
            new JsonObject()
                .put("executor.cores", 1.5)
                .put("executor.memory", "lots")
                .put("executor.stuck-timeout", "-1s"));

    assertThatThrownBy(() -> settings.integer("executor.cores", 0, 9))
        .hasMessageContainingAll("executor.cores", "whole number", "1.5");
    assertThatThrownBy(() -> settings.bytes("executor.memory"))
        .hasMessageContainingAll("executor.memory", "512MiB", "lots");
    assertThatThrownBy(() -> settings.duration("executor.stuck-timeout"))
        .hasMessageContainingAll("stuck-timeout", "-1s");
  }
}
