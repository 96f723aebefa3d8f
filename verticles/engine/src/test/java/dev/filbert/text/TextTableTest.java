package dev.filbert.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Pair;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TextTableTest {
  private record Town(String name, Optional<Integer> people) {}

  @Test
  void recordsAndPairsHaveAColumnForEachComponent() {
    var oslo = new Town("Oslo", Optional.of(7));
    assertThat(TextTable.of(List.of(oslo, new Town("東京", Optional.empty()))))
        .isEqualTo("name  people\nOslo  7\n東京  null\n");
    assertThat(TextTable.of(List.of(new Pair<>(1, oslo))))
        .isEqualTo("key  value_name  value_people\n1    Oslo        7\n");
    assertThat(TextTable.of(List.of(new Pair<>(1, new Pair<>(oslo, List.of(oslo))))).lines())
        .containsExactly(
            "key  value_key_name  value_key_people  value_value",
            "1    Oslo            7                 [{name=Oslo, people=7}]");
  }

  @Test
  void mapsAndJsonHaveAColumnForEachKeyOfAnyRow() {
    assertThat(TextTable.of(List.of(Map.of("a", 1), JsonObject.of("b", JsonArray.of(1, "x")))))
        .isEqualTo("a  b\n1\n   [1, x]\n");
  }

  @Test
  void anythingElseIsOneValue() {
    var values =
        Arrays.<Object>asList(
            null,
            new int[][] {{1}, {2, 3}},
            new byte[] {1, -1},
            Path.of("a"),
            new BigDecimal("1e-9"));
    assertThat(TextTable.of(values).lines())
        .containsExactly("value", "null", "[[1], [2, 3]]", "0x01ff", "a", "0.000000001");
    assertThat(TextTable.of(List.of())).isEqualTo("(no rows)\n");
  }

  @Test
  void cellsAreCutAndCannotActOnATerminal() {
    List<Object> endless = new ArrayList<>();
    endless.add(endless);
    assertThat(
            TextTable.of(List.of("a\n\u001b[2J", "😀".repeat(41), "😀".repeat(40), endless))
                .lines())
        .containsExactly(
            "value",
            "a\\n\\u001b[2J",
            "😀".repeat(37) + "...",
            "😀".repeat(40),
            "[".repeat(37) + "...");
  }
}
