package dev.filbert.host.program;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;

class MasksTest {
  @Test
  void printedArgumentsHideASecretThatJsonEscapes() {
    JsonObject args = JsonObject.of("pin", "a\"b\\c", "town", "Uppsala");
    var masks = new Masks(args, List.of("pin"));
    assertThat(masks.hide(args.encode())).isEqualTo("{\"pin\":\"***\",\"town\":\"Uppsala\"}");
  }
}
