package dev.filbert.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RunLogTest {
  private final Vertx vertx = Vertx.vertx();
  private final List<List<LogLine>> batches = new CopyOnWriteArrayList<>();
  private final Capture capture =
      new Capture(vertx.getOrCreateContext(), "program", new LogAllowance(), batches::add);

  @AfterEach
  void close() {
    vertx.close().await();
  }

  @Test
  void bytesBecomeLinesWhereverTheWritesAreCut() {
    byte[] text =
        "né\r\n\njdbc:postgresql://me:hunter2@db/x?password=hunter3\nlast".getBytes(UTF_8);
    for (int i = 0; i < text.length; i++) {
      capture.write("out", text, i, 1);
    }

    assertThat(captured().after(0).lines())
        .extracting(LogLine::text)
        .containsExactly("né", "", "jdbc:postgresql://me:***@db/x?password=***", "last");
  }

  @Test
  void aLongLineIsCutBeforeTheWordThatDoesNotFit() {
    print("x".repeat(Capture.MAX_LINE - 15) + " //me:hunter2hunter2@db\nnext\n");

    assertThat(captured().after(0).lines())
        .extracting(LogLine::text)
        .containsExactly("x".repeat(Capture.MAX_LINE - 15) + " [cut]", "next");
  }

  @Test
  void aFloodIsThinnedAtItsSourceAndEveryLineIsCounted() {
    long start = System.nanoTime();
    for (int i = 1; i <= 200_000; i++) {
      print(i + "\n");
    }

    RunLog log = captured();
    long earned = (System.nanoTime() - start) / 1_000_000 * 66;
    assertThat(batches.stream().flatMap(List::stream).mapToLong(LogLine::weight).sum())
        .isLessThan(LogAllowance.BURST + earned + (long) batches.size() * Capture.LAST_LINES);
    assertThat(log.after(0).lines()).allMatch(line -> line.text().equals("" + line.seq()));
    assertThat(log.seq()).isEqualTo(200_000);
  }

  @Test
  void theFirstAndTheLastLinesAreKeptWithinTheLimit() {
    for (int seed = 0; seed < 200; seed++) {
      var random = new Random(seed);
      var log = new RunLog(5_000);
      List<String> all = new ArrayList<>();
      for (int count = 1 + random.nextInt(100); all.size() < count; ) {
        all.add("x".repeat(random.nextInt(400)));
        log.append(List.of(new LogLine(1, 0, "", "out", all.get(all.size() - 1))), text -> text);
      }

      List<LogLine> kept = log.after(0).lines();
      assertThat(log.weight()).isLessThanOrEqualTo(5_000);
      assertThat(kept).extracting(LogLine::seq).isSorted().contains(1L, (long) all.size());
      assertThat(kept).allMatch(line -> line.text().equals(all.get((int) line.seq() - 1)));
      assertThat(log.page(0).getLong("dropped")).isEqualTo(all.size() - kept.size());
      assertThat(new RunLog(5_000).restore(kept).page(0)).isEqualTo(log.page(0));
    }
  }

  @Test
  void anApplicationKeepsItsOutputAndAWatchTokenReadsNoLog() {
    PrintStream out = System.out;
    Filbert filbert = Filbert.start(new FilbertOptions().setMaster("local[1]")).await();
    try {
      filbert.register(
          "quiet", (run, args) -> run.range(0, 1).map(n -> Capture.current() == null).first());
      JsonObject run = ask(filbert, "submit", JsonObject.of("program", "quiet"));
      JsonObject id = JsonObject.of("id", run.getString("id"));

      assertThat(ask(filbert, "result", id.copy().put("wait", "1m")).getBoolean("result")).isTrue();
      assertThat(System.out).isSameAs(out);
      assertThat(ask(filbert, "logs", id).getJsonArray("lines")).isEmpty();
      assertThatThrownBy(
              () -> ask(filbert, "logs", id.put("watchToken", run.getString("watchToken"))))
          .hasMessageContaining("does not read");
    } finally {
      filbert.close().await();
    }
  }

  private static JsonObject ask(Filbert filbert, String what, JsonObject request) {
    var bus = filbert.vertx().eventBus();
    return bus.<JsonObject>request("filbert.runs." + what, request).await().body();
  }

  private void print(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    capture.write("out", bytes, 0, bytes.length);
  }

  private RunLog captured() {
    capture.end();
    Future.future(
            done ->
                vertx.runOnContext(
                    turn -> {
                      capture.flush();
                      done.complete();
                    }))
        .await();
    var log = new RunLog(1 << 20);
    batches.forEach(batch -> log.append(batch, text -> text));
    return log;
  }
}
