package dev.filbert.formats;

import static dev.filbert.formats.Formats.read;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class JsonLinesTest {
  record Part(String name, int count) {}

  record Order(long orderId, BigDecimal total, List<Part> parts) {}

  @TempDir Path folder;

  private JsonLinesSource<Order> source(String text) throws IOException {
    return JsonLines.source(
        Files.writeString(folder.resolve("a.jsonl"), text.replace('\'', '"')).toString(),
        Order.class);
  }

  @Test
  void keysBindByNameAndNumbersStayExact() throws Exception {
    String text =
        String.join(
            "\r\n",
            "\uFEFF{'order_id':9007199254740993,'total':0.10,'parts':[{'Name':'a','count':2.0}]}",
            "",
            "  ",
            "{'total':'1e3','_orderId':{'y':[NaN]},'orderId':'2'}");
    for (int partitions : new int[] {1, 3, 200}) {
      assertThat(read(source(text), partitions))
          .containsExactly(
              new Order(9007199254740993L, new BigDecimal("0.10"), List.of(new Part("a", 2))),
              new Order(2, new BigDecimal("1e3"), null));
    }
  }

  static Stream<List<String>> faults() {
    return Stream.of(
        List.of("{'orderId':1.5}", "column 'orderId': '1.5' does not fit"),
        List.of("{'total':1}", "column 'orderId': the value is missing"),
        List.of("{'orderId':1,'total':'1,234'}", "decimalMark"),
        List.of("{'orderId':1,'parts':[{'count':[]}]}", "column 'parts.count': an array"),
        List.of("{'orderId':1,'orderId':2}", "both"),
        List.of("{'orderId':1}{'orderId':2}", "more than one"),
        List.of("[{'orderId':1}]", "no array around them"),
        List.of("{'orderId':1,", "not one whole JSON object"),
        List.of("{'x':" + "[".repeat(100_000), "nests"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aBadLineIsNamedOrCollected(List<String> fault) throws Exception {
    var source = source("{'orderId':1}\n\n" + fault.get(0) + "\n{'orderId':4}\n");
    for (int partitions : new int[] {1, 7}) {
      assertThatThrownBy(() -> read(source, partitions))
          .hasMessageContainingAll("a.jsonl, line 3", fault.get(1));
      List<Object> good = new ArrayList<>();
      assertThat(Formats.badRows(source, partitions, good))
          .extracting(BadRow::line)
          .containsExactly(3L);
      assertThat(good).hasSize(2);
    }
  }

  @Test
  void aConstructorMayRejectARow() throws Exception {
    record Positive(int n) {
      Positive {
        if (n < 0) {
          throw new IllegalArgumentException("negative");
        }
      }
    }
    Path file = Files.writeString(folder.resolve("n.jsonl"), "{\"n\":1}");
    assertThat(read(JsonLines.source(file.toString(), Positive.class)))
        .containsExactly(new Positive(1));
    Files.writeString(file, "{\"n\":-1}");
    assertThatThrownBy(() -> read(JsonLines.source(file.toString(), Positive.class)))
        .hasMessageContainingAll("line 1", "negative");
  }

  @Test
  void zstandardThatIsCutShortFails() throws Exception {
    String out = folder.resolve("out.zst").toString();
    Formats.write(JsonLines.sink(out, Part.class), List.of(new Part("a", 1), new Part("b", 2)));
    byte[] whole = Files.readAllBytes(Path.of(out, "part-00000.jsonl.zst"));
    for (int length = 0; length < whole.length; length++) {
      Path cut = Files.write(folder.resolve("cut.zst"), Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> read(JsonLines.source(cut.toString(), Part.class)))
          .as("%d bytes", length)
          .hasMessageContainingAll("cut.zst", "cut short");
    }
  }
}
