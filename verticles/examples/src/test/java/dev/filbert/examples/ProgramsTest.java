package dev.filbert.examples;

import static dev.filbert.examples.Programs.expected;
import static dev.filbert.examples.Programs.publicFile;
import static dev.filbert.examples.Programs.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.filbert.Filbert;
import dev.filbert.Pair;
import dev.filbert.Parameter;
import dev.filbert.Program;
import dev.filbert.Run;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramsTest {
  private static Filbert filbert;
  @TempDir Path folder;

  @BeforeAll
  static void start() {
    filbert = Filbert.start("local[2]").await();
  }

  @AfterAll
  static void stop() {
    filbert.close().await();
  }

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("input"), text);
  }

  @Test
  void wordcountTakesRunsOfLettersAndBreaksTiesByWord() throws IOException {
    List<Pair<String, Long>> words =
        run(filbert, "wordcount", "input", file("b2B Été’été😀𐐀x\nz_a"), "top", 4);
    assertThat(words)
        .containsExactly(Pair.of("b", 2L), Pair.of("été", 2L), Pair.of("a", 1L), Pair.of("z", 1L));
  }

  @Test
  void everyWholeNumberOfABuiltInProgramIsRefusedBeyondAnInt() {
    assertThat(ServiceLoader.load(Program.class))
        .flatExtracting(Program::parameters)
        .filteredOn(parameter -> parameter.type() == Parameter.Type.INTEGER)
        .isNotEmpty()
        .allMatch(parameter -> parameter.min() >= -1 && parameter.max() <= Integer.MAX_VALUE);
    assertThatThrownBy(() -> run(filbert, "wordcount", "input", "a", "top", 4_294_967_298L))
        .hasMessageContaining("'top' must be a whole number from 0 to 2147483647");
  }

  @Test
  void aTaskReadsLongArgumentsOnlyAsATypeThatTheyFit() {
    JsonObject args = JsonObject.of("n", 4_294_967_298L, "nested", JsonObject.of("m", 1));
    Program asLong =
        (run, given) ->
            run.range(0, 1, 1)
                .map(i -> given.getLong("n") + given.getJsonObject("nested").getLong("m"))
                .first();
    Program asInt = (run, given) -> run.range(0, 1, 1).map(i -> given.getInteger("n")).first();
    filbert.register("asLong", asLong).register("asInt", asInt);

    assertThat(filbert.submit("asLong", args).compose(Run::result).await())
        .isEqualTo(4_294_967_299L);
    assertThatThrownBy(() -> filbert.submit("asInt", args).compose(Run::result).await())
        .hasMessageContaining("'n' does not fit an int");
  }

  @Test
  void wordcountOfBooks() throws IOException {
    Programs.checkWordCounts(filbert);
    assertThatThrownBy(
            () -> run(filbert, "wordcount", "input", publicFile("books/madame-bovary-14155-8.txt")))
        .hasMessageContainingAll("madame-bovary", "not valid UTF-8", "charset");
  }

  @Test
  void pagerankOfTheInternet() throws IOException {
    Programs.checkInternetRanks(filbert);
  }

  @Test
  void pagerankGivesLdbcsPublishedRanks() throws IOException {
    checkRanks(publicFile("graphs/example-directed.e"), expected("graphs/example-directed.e"));

    List<String> edges = new ArrayList<>();
    for (String line : Files.readAllLines(publicFile("graphs/ldbc-pr-dir-input"))) {
      String[] vertices = line.split(" ");
      Stream.of(vertices).skip(1).forEach(target -> edges.add(vertices[0] + " " + target));
    }
    checkRanks(file(String.join("\n", edges)), expected("graphs/ldbc-pr-dir-input"));
  }

  private static void checkRanks(Path edges, JsonObject expected) {
    List<Pair<Long, Double>> ranks =
        run(
            filbert,
            "pagerank",
            "input",
            edges,
            "iterations",
            expected.getInteger("iterations"),
            "top",
            100);
    assertThat(ranks)
        .hasSize(expected.getInteger("vertices"))
        .allSatisfy(
            rank ->
                assertThat(rank.value())
                    .isCloseTo(
                        expected.getJsonObject("ranks").getDouble(rank.key().toString()),
                        withinPercentage(0.01)));
  }

  @Test
  void pagerankShowsALineThatIsNoEdge() {
    assertThatThrownBy(() -> run(filbert, "pagerank", "input", file("1 2\nfrom to\n")))
        .hasMessageContaining("from to");
  }

  @Test
  void sortWritesANewFolderOnly() throws IOException {
    Path input = file("pear\n\napple\nfig\napple\n");
    Path output = folder.resolve("sorted");
    run(filbert, "sort", "input", input, "output", output);
    assertThat(filbert.newRun("check").textFile(output.toString()).collect().await())
        .containsExactly("", "apple", "apple", "fig", "pear");
    assertThatThrownBy(() -> run(filbert, "sort", "input", input, "output", output))
        .hasMessageContaining("already exists");
  }

  @Test
  void kmeansFindsSeparateGroups() throws IOException {
    List<KMeans.Cluster> clusters =
        run(filbert, "kmeans", "input", file("0 0\n100,100\n2, 0\n102;104\n1\t3\n-50 9\n"), "k", 3);
    assertThat(clusters)
        .containsExactly(
            new KMeans.Cluster(List.of(1.0, 1.0), 3),
            new KMeans.Cluster(List.of(101.0, 102.0), 2),
            new KMeans.Cluster(List.of(-50.0, 9.0), 1));
    assertThatThrownBy(() -> run(filbert, "kmeans", "input", file("1,5 2,5\n"), "k", 1))
        .hasMessageContaining("decimal points");
  }

  @Test
  void weblogOfAGzippedLog() throws IOException {
    JsonObject expected = expected("logs/access_log.gz");
    WebLog.Summary summary = run(filbert, "weblog", "input", publicFile("logs/access_log.gz"));
    assertThat(summary.requests()).isEqualTo(expected.getLong("lines"));
    assertThat(summary.requestsByStatus())
        .hasSize(expected.getJsonObject("linesByStatus").size())
        .allSatisfy(
            (status, count) ->
                assertThat(count)
                    .isEqualTo(expected.getJsonObject("linesByStatus").getLong(status.toString())));
    assertThat(summary.bytesByClient())
        .hasSize(expected.getJsonObject("bytesByAddress").size())
        .allSatisfy(
            client ->
                assertThat(client.value())
                    .isEqualTo(expected.getJsonObject("bytesByAddress").getLong(client.key())));
  }

  @Test
  void weblogCountsWhatItCannotParse() throws IOException {
    WebLog.Summary summary =
        run(
            filbert,
            "weblog",
            "input",
            file("::1 - a b [1/Jan/2025:00:00:00 +0000] \"GET /\\\" 500 9\" 304 -\nnoise\n"));
    assertThat(summary)
        .isEqualTo(new WebLog.Summary(1, 1, Map.of(304, 1L), List.of(Pair.of("::1", 0L))));
  }

  @Test
  void weblogFindsTheClientBehindAVirtualHostOrAPrefix() throws IOException {
    String request = " [1/Jan/2025:00:00:00 +0000] \"GET / HTTP/1.1\" 200 10\n";
    List<String> starts =
        List.of(
            "192.0.2.9 ident ann",
            "a.example:443 192.0.2.9 - -",
            "a.example:443 192.0.2.9 ident -",
            "[::1]:80 192.0.2.9 - ann lee",
            "a.example 192.0.2.9 - -",
            "192.0.2.9, 198.51.100.1 - -",
            "Jan  1 00:00:00 web nginx: 192.0.2.9 - -");
    WebLog.Summary summary =
        run(filbert, "weblog", "input", file(String.join(request, starts) + request));
    assertThat(summary.bytesByClient()).containsExactly(Pair.of("192.0.2.9", 70L));
  }

  @Test
  void groupbyOfPenguins() throws IOException {
    JsonObject expected = expected("csv/penguins_raw.csv");
    List<Pair<String, GroupBy.Group>> groups =
        run(
            filbert,
            "groupby",
            "input",
            publicFile("csv/penguins_raw.csv"),
            "by",
            "species",
            "sum",
            "Body Mass (g)");
    assertThat(groups)
        .hasSize(3)
        .allSatisfy(
            group -> {
              assertThat(group.value().rows())
                  .isEqualTo(expected.getJsonObject("rowsBySpecies").getLong(group.key()));
              assertThat(group.value().sum().longValueExact())
                  .isEqualTo(expected.getJsonObject("massBySpecies").getLong(group.key()));
            });
  }

  @Test
  void groupbyAsksInTermsOfItsArguments() throws IOException {
    Path input = file("k,n\na,1\nk,n\na,2\n");
    assertThatThrownBy(() -> run(filbert, "groupby", "input", input, "by", "k", "sum", "n"))
        .hasMessageContainingAll("line 3", "repeatedHeaders=skip");
    List<Pair<String, GroupBy.Group>> groups =
        run(filbert, "groupby", "input", input, "by", "k", "sum", "n", "repeatedHeaders", "skip");
    assertThat(groups).containsExactly(Pair.of("a", new GroupBy.Group(2, 0, new BigDecimal(3))));
  }

  @Test
  void groupbyReadsASpreadsheetsExport() throws IOException {
    Path input = file("Sales\n\nRegion;Price\nsouth;0,1\nnorth;NA\nsouth ;0,2\nTotal;0,3\n");
    List<Pair<String, GroupBy.Group>> groups =
        run(filbert, "groupby", "input", input, "by", "region", "sum", "price", "totals", "skip");
    assertThat(groups)
        .containsExactly(
            Pair.of("north", new GroupBy.Group(1, 1, BigDecimal.ZERO)),
            Pair.of("south", new GroupBy.Group(2, 0, new BigDecimal("0.3"))));
    assertThatThrownBy(() -> run(filbert, "groupby", "input", input, "by", "region", "sum", "cost"))
        .hasMessageContaining("no column 'cost'");
    assertThatThrownBy(
            () -> run(filbert, "groupby", "input", input, "by", "region", "sum", "price"))
        .hasMessageContainingAll("line 7", "totals=skip");
  }
}
