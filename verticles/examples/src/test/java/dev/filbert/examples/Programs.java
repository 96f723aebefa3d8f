package dev.filbert.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.filbert.Filbert;
import dev.filbert.Pair;
import dev.filbert.Run;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Starts built-in programs by name, and checks them against the answers beside the public data. */
final class Programs {
  private Programs() {}

  /** Arguments alternate between names and values. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  static <T> T run(Filbert filbert, String program, Object... arguments) {
    var args = new JsonObject();
    for (int i = 0; i < arguments.length; i += 2) {
      args.put(
          (String) arguments[i],
          arguments[i + 1] instanceof Path path ? path.toString() : arguments[i + 1]);
    }
    return (T) filbert.submit(program, args).compose(Run::result).await();
  }

  static Path publicFile(String name) {
    String folder = System.getenv("FILBERT_TEST_DATA");
    assumeTrue(folder != null, "FILBERT_TEST_DATA is not set");
    return Path.of(folder, name);
  }

  static JsonObject expected(String name) throws IOException {
    return new JsonObject(Files.readString(publicFile(name + ".expected.json")));
  }

  static void checkWordCounts(Filbert filbert) throws IOException {
    for (String book :
        List.of("moby-dick-2701-0", "three-kingdoms-23950-0", "madame-bovary-14155-8")) {
      String name = "books/" + book + ".txt";
      JsonObject expected = expected(name).getJsonObject("asLatin1", expected(name));
      String charset = expected(name).containsKey("asLatin1") ? "ISO-8859-1" : "UTF-8";
      List<Pair<String, Long>> words =
          run(filbert, "wordcount", "input", publicFile(name), "charset", charset, "top", 100_000);

      assertThat(words.size()).isEqualTo(expected.getInteger("distinctWords"));
      assertThat(words.stream().mapToLong(Pair::value).sum())
          .isEqualTo(expected.getLong("totalWords"));
      assertThat(words.subList(0, 20))
          .isEqualTo(
              objects(expected, "top20")
                  .map(w -> Pair.of(w.getString("key"), w.getLong("value")))
                  .toList());
      Run run = filbert.newRun("lines");
      assertThat(
              run.textFile(publicFile(name).toString(), Charset.forName(charset), 5)
                  .count()
                  .await())
          .isEqualTo(expected(name).getLong("lines"));
      run.close().await();
    }
  }

  static void checkInternetRanks(Filbert filbert) throws IOException {
    String name = "graphs/as20graph.txt";
    List<Pair<Long, Double>> ranks = run(filbert, "pagerank", "input", publicFile(name), "top", 10);
    List<JsonObject> expected = objects(expected(name), "top10").toList();
    assertThat(ranks)
        .map(Pair::key)
        .isEqualTo(expected.stream().map(v -> v.getLong("key")).toList());
    for (int i = 0; i < ranks.size(); i++) {
      assertThat(ranks.get(i).value())
          .isCloseTo(expected.get(i).getDouble("value"), withinPercentage(1e-7));
    }
  }

  private static Stream<JsonObject> objects(JsonObject parent, String name) {
    return parent.getJsonArray(name).stream().map(JsonObject.class::cast);
  }
}
