package dev.filbert.host.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ArgumentsTest {
  private static final Program PROGRAM =
      new Program() {
        @Override
        public Future<?> execute(Run run, JsonObject args) {
          return Future.succeededFuture();
        }

        @Override
        public List<Parameter> parameters() {
          return List.of(
              Parameter.required("input", Parameter.Type.STRING, "A file"),
              Parameter.optional("top", Parameter.Type.INTEGER, "", 20).between(0, 100),
              Parameter.optional("share", Parameter.Type.NUMBER, "", null),
              Parameter.optional("exact", Parameter.Type.BOOLEAN, "", null),
              Parameter.optional("tags", Parameter.Type.ARRAY, "", null));
        }
      };

  @Test
  void fillsDefaultsAndTakesWholeDoubles() {
    assertThat(check("{'input':'a','share':null}"))
        .isEqualTo(JsonObject.of("input", "a", "top", 20));
    assertThat(check("{'input':'a','top':3.0}").getValue("top")).isEqualTo(3L);
  }

  @Test
  void namesWhatIsMissingUnknownOrOfTheWrongType() {
    assertThatThrownBy(() -> check("{}")).hasMessage("The argument 'input' is required: A file");
    assertThatThrownBy(() -> check("{'inptu':'a'}")).hasMessageContaining("Did you mean 'input'?");
    assertThatThrownBy(() -> check("{'input':1}")).hasMessageContaining("'input' must be text");
    for (String top : List.of("'3'", "3.5", "99999999999999999999", "true")) {
      assertThatThrownBy(() -> check("{'input':'a','top':" + top + "}"))
          .hasMessageContaining("'top' must be a whole number");
    }
  }

  @Test
  void refusesAWholeNumberOutsideItsRange() {
    for (long top : new long[] {-1, 101, 4_294_967_298L}) {
      assertThatThrownBy(() -> check("{'input':'a','top':" + top + "}"))
          .hasMessage("The argument 'top' must be a whole number from 0 to 100, not '%d'.", top);
    }
    assertThat(check("{'input':'a','top':0}").getInteger("top")).isZero();
    assertThat(check("{'input':'a','top':100}").getInteger("top")).isEqualTo(100);
    assertThatThrownBy(() -> Parameter.required("input", Parameter.Type.STRING, "").between(0, 1))
        .hasMessageContaining("'input' has no whole numbers");
  }

  @Test
  void aNumberIsReadOnlyAsATypeThatItFits() {
    JsonObject args =
        ExactArguments.of(
            new JsonObject("{\"long\":4294967298,\"half\":2.5,\"huge\":1e19,\"two\":2.0}"));

    assertThat(args.getLong("long")).isEqualTo(4_294_967_298L);
    assertThat(args.getDouble("half")).isEqualTo(2.5);
    assertThat(args.getInteger("two")).isEqualTo(2);
    assertThat(args.getInteger("absent", 7)).isEqualTo(7);
    assertThat(args.getLong("absent")).isNull();
    assertThatThrownBy(() -> args.getInteger("long"))
        .hasMessageContaining("'long' does not fit an int");
    assertThatThrownBy(() -> args.getInteger("half", 1)).hasMessageContaining("'half'");
    assertThatThrownBy(() -> args.getLong("huge")).hasMessageContaining("does not fit a long");
    assertThatThrownBy(() -> args.getLong("half", 1L)).hasMessageContaining("'half'");
  }

  @Test
  void convertsTextOnlyWhereATypeIsDeclared() {
    Map<String, String> given =
        Map.of(
            "input", "007", "top", " 5", "share", "1e-2", "exact", "TRUE", "tags", "[1]", "other",
            "4");

    assertThat(Arguments.fromText(PROGRAM.parameters(), given))
        .isEqualTo(
            JsonObject.of(
                "input",
                "007",
                "top",
                5,
                "share",
                0.01,
                "exact",
                true,
                "tags",
                JsonArray.of(1),
                "other",
                "4"));
    for (Map<String, String> bad :
        List.of(
            Map.of("top", "1,000"),
            Map.of("share", "1f"),
            Map.of("share", "1e999"),
            Map.of("exact", "maybe"),
            Map.of("tags", "a,b"))) {
      assertThatThrownBy(() -> Arguments.fromText(PROGRAM.parameters(), bad))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining(bad.keySet().iterator().next());
    }
  }

  private static JsonObject check(String json) {
    return Arguments.check(PROGRAM, new JsonObject(json.replace('\'', '"')));
  }
}
