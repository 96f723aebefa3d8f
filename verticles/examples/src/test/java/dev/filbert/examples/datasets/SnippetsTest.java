package dev.filbert.examples.datasets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.Pair;
import dev.filbert.Run;
import dev.filbert.examples.datasets.Sales.Sale;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnippetsTest {
  @Test
  void theSnippetsGiveWhatTheManualSays(@TempDir Path folder) throws IOException {
    Path text = Files.writeString(folder.resolve("text"), "b a b\nb a c\n");
    Filbert filbert = Filbert.start("local[2]").await();
    try {
      Run run = filbert.newRun("snippets");
      Dataset<Sale> sales =
          run.parallelize(List.of(new Sale("a", 5), new Sale("b", 7), new Sale("a", -2)));

      assertThat(new TopWords().execute(run, JsonObject.of("input", text.toString())).await())
          .isEqualTo(List.of(Pair.of("b", 3L), Pair.of("a", 2L), Pair.of("c", 1L)));
      assertThat(Sales.report(run, sales, Map.of("a", "north")).await())
          .isEqualTo("[(north,3), (other,7)], with 1 refunds");
    } finally {
      filbert.close().await();
    }
  }
}
