package dev.filbert.submitter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Run;
import dev.filbert.Sink;
import dev.filbert.WriteId;
import dev.filbert.io.FileSink;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResumedWritesTest extends Retries {
  private static final Map<String, List<String>> COMMITS =
      Collections.synchronizedMap(new LinkedHashMap<>());

  private enum Mishap {
    NONE,
    FAILS,
    REPLY_IS_LOST,
    DIES_AFTER_COMMIT
  }

  private static volatile Mishap mishap;
  private static volatile String unseen;

  @BeforeEach
  void emptyTheTable() {
    COMMITS.clear();
    mishap = Mishap.NONE;
  }

  /** Appends to {@link #COMMITS}. A try that has died can learn and note nothing more. */
  private record Appends() implements Sink.Resumable<String> {
    @Override
    public String destination() {
      return "the table";
    }

    @Override
    public Output<String, ?> open(List<Path> inputs) {
      return new Append("plain " + COMMITS.size());
    }

    @Override
    public Output<String, ?> open(List<Path> inputs, WriteId id) {
      return new Append(id.name());
    }

    @Override
    public boolean takeOver(WriteId id) throws IOException {
      if (mishap == Mishap.DIES_AFTER_COMMIT) {
        throw new IOException("dead");
      }
      return COMMITS.containsKey(id.name());
    }
  }

  private record Append(String name) implements Sink.Output<String, List<String>> {
    @Override
    public List<String> write(Iterator<String> records) {
      List<String> rows = new ArrayList<>();
      records.forEachRemaining(rows::add);
      return rows;
    }

    @Override
    public void commit(List<List<String>> receipts) throws IOException {
      if (mishap != Mishap.FAILS) {
        assertThat(COMMITS.put(name, receipts.stream().flatMap(List::stream).toList())).isNull();
      }
      if (mishap != Mishap.NONE) {
        throw new IOException(mishap.name());
      }
    }

    @Override
    public void abort() {}
  }

  private static Future<Void> append(Run run, String row) {
    return run.range(0, 1, 1).map(n -> counted("row", row)).write(new Appends());
  }

  private static List<String> rows() {
    return COMMITS.values().stream().flatMap(List::stream).toList();
  }

  @Test
  void eachAppendHappensOnceThoughItsCommitWasNeverNoted() throws Exception {
    Try<Void> twice = run -> append(run, "a").compose(first -> append(run, "a")).await();
    mishap = Mishap.DIES_AFTER_COMMIT;
    assertThatThrownBy(() -> tryWith(twice)).hasMessageContaining("DIES_AFTER_COMMIT");
    mishap = Mishap.NONE;

    tryWith(twice);
    tryWith(twice);
    assertThat(rows()).containsExactly("a", "a");
    assertThat(calls("row")).isEqualTo(2);
  }

  @Test
  void aCommitWhoseReplyIsLostHasSucceeded() throws Exception {
    mishap = Mishap.REPLY_IS_LOST;
    tryWith(run -> append(run, "a").await());
    assertThat(rows()).containsExactly("a");
  }

  @Test
  void aWriteThatTheProgramHasRepeatedIsNotRepeatedAgain() throws Exception {
    Try<Void> insisting =
        run ->
            append(run, "a")
                .recover(
                    failure -> {
                      mishap = Mishap.NONE;
                      return append(run, "a");
                    })
                .await();
    mishap = Mishap.FAILS;
    tryWith(insisting);
    tryWith(insisting);
    assertThat(rows()).containsExactly("a");
  }

  @Test
  void aLoopThatSkipsAFinishedDayDoesNotLoseTheNext() throws Exception {
    tryWith(run -> append(run, "Monday").await());
    assertThatThrownBy(() -> tryWith(run -> append(run, "Tuesday").await()))
        .hasMessageContainingAll("Cannot resume write at", "captured values");
    assertThat(rows()).containsExactly("Monday");
  }

  @Test
  void aWriteIsKnownWhetherTheResultsThatItCapturesWereComputedOrRecalled() throws Exception {
    Try<Void> program =
        run -> {
          var words = run.range(0, 3000, 3).map(n -> "word " + n % 7);
          var counts = words.countByValue().await();
          var all = run.broadcast(words.collect().await());
          var groups = words.keyBy(String::length).groupByKey().collectAsMap().await();
          String first = words.first().await();
          return run.range(0, 1, 1)
              .map(n -> first + counts.size() + all.value().size() + groups.size())
              .write(new Appends())
              .await();
        };
    tryWith(program);
    tryWith(program);
    releaseNewCode();
    tryWith(program);
    assertThat(rows()).containsExactly("word 0730001");
  }

  @Test
  void aWriteIsNotTakenForOneThatTheProgramHasLeftOut() throws Exception {
    Try<Void> seedThenAppend =
        run -> {
          if (rows().isEmpty()) {
            return append(run, "seed").await();
          }
          return run.parallelize(List.of("news"), 1).write(new Appends()).await();
        };
    tryWith(seedThenAppend);
    assertThatThrownBy(() -> tryWith(seedThenAppend)).hasMessageContaining("the same writes");
    assertThat(rows()).containsExactly("seed");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOutputThatHasBeenRemovedDoesNotPassForWritten(boolean single) throws Exception {
    String out = folder.resolve("out").toString();
    FileSink<String> sink = single ? lines(out).singleFile() : lines(out);
    Try<Void> write = run -> run.parallelize(List.of("a"), 1).write(sink).await();
    tryWith(write);
    tryWith(write);
    for (Path file : filesBelow(folder)) {
      Files.delete(file);
    }
    assertThatThrownBy(() -> tryWith(write)).hasMessageContainingAll(out, "removed since");
  }

  @Test
  void committedWritesAreRecognisedInAnotherOrder() throws Exception {
    tryWith(run -> append(run, "a").compose(first -> append(run, "b")).await());
    tryWith(run -> Future.all(append(run, "b"), append(run, "a"), append(run, "c")).await());
    assertThat(rows()).containsExactly("a", "b", "c");
  }

  @Test
  void aWriteThatWasTakenForAnotherIsNeverLostSilently() throws Exception {
    tryWith(run -> append(run, "a").await());
    assertThatThrownBy(
            () -> tryWith(run -> append(run, "b").compose(first -> append(run, "a")).await()))
        .hasMessageContaining("the same order");
    assertThat(rows()).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommittedWriteWhoseInputHasChangedFailsTheRun(boolean throughAResult) throws Exception {
    String input = Files.writeString(folder.resolve("input"), "old\n").toString();
    Try<Void> copy =
        run ->
            throughAResult
                ? append(run, run.textFile(input).first().await()).await()
                : run.textFile(input).write(new Appends()).await();
    tryWith(copy);
    Files.writeString(Path.of(input), "newer\n");

    assertThatThrownBy(() -> tryWith(copy))
        .hasMessageContainingAll("Cannot resume write at", "the table", "textFile at", "changed");
    assertThat(rows()).containsExactly("old");
  }

  @Test
  void soDoesOneWhoseRandomCheckpointIsLost() throws Exception {
    String place = folder.toString();
    Try<Void> random =
        run ->
            run.range(0, 1, 1)
                .map(n -> "" + ThreadLocalRandom.current().nextLong())
                .checkpoint(place)
                .write(new Appends())
                .await();
    tryWith(random);
    tryWith(random);
    for (Path file : filesBelow(folder)) {
      Files.delete(file);
    }
    assertThatThrownBy(() -> tryWith(random)).hasMessageContainingAll("checkpoint at", "changed");
    assertThat(rows()).hasSize(1);
  }

  @Test
  void aSkippedWriteStillAddsToItsAccumulatorsAlsoInANewRelease() throws Exception {
    for (int number = 1; number <= 3; number++) {
      if (number == 3) {
        releaseNewCode();
      }
      long added =
          tryWith(
              run -> {
                var count = run.longAccumulator("rows");
                run.range(0, 5, 2)
                    .map(
                        n -> {
                          count.add(1);
                          return counted("added", "row");
                        })
                    .write(new Appends())
                    .await();
                return count.value();
              });
      assertThat(added).isEqualTo(5);
      // New code cannot read what the old recorded, so it goes over the rows once more.
      assertThat(calls("added")).isEqualTo(number == 2 ? 0 : 5);
    }
    assertThat(rows()).hasSize(5);
  }

  @Test
  void aPlainSinkIsWrittenAgainOnlyAfterAFailure() throws Exception {
    Sink<String> plain = inputs -> new Appends().open(inputs);
    Try<Void> write = run -> run.parallelize(List.of("a"), 1).write(plain).await();
    mishap = Mishap.FAILS;
    assertThatThrownBy(() -> tryWith(write)).hasMessageContaining("FAILS");
    mishap = Mishap.NONE;
    tryWith(write);
    tryWith(write);
    assertThat(rows()).containsExactly("a");
  }

  @Test
  void plainSinksAreToldApartByWhatTheyHold() throws Exception {
    for (String name : List.of("a", "b", "a")) {
      Sink<String> plain = inputs -> new Append(name);
      tryWith(run -> run.parallelize(List.of("row"), 1).write(plain).await());
    }
    assertThat(COMMITS).containsOnlyKeys("a", "b");
  }

  @Test
  void aCheckpointShowsThatASourceWithoutAVersionHasChanged() throws Exception {
    Try<Void> copy =
        run ->
            run.read(new RecordedResultsTest.Versioned())
                .union(run.range(0, 1, 1).map(n -> unseen))
                .checkpoint()
                .write(new Appends())
                .await();
    RecordedResultsTest.version = null;
    unseen = "old";
    tryWith(copy);
    tryWith(copy);
    assertThat(calls("source")).isEqualTo(2);
    unseen = "new";
    assertThatThrownBy(() -> tryWith(copy)).hasMessageContainingAll("checkpoint at", "changed");
    assertThat(rows()).containsExactly("old");
  }

  private static FileSink<String> lines(String path) {
    FileSink.Joinable<String> format =
        (records, out) -> {
          while (records.hasNext()) {
            out.write((records.next() + "\n").getBytes(UTF_8));
          }
        };
    return FileSink.text(path, "", format);
  }

  @Test
  void aTryReadsWhatTheRunHadWrittenByThatPoint() throws Exception {
    String out = folder.resolve("out").toString();
    Try<List<String>> rewriting =
        run -> {
          List<String> read = new ArrayList<>();
          for (String text : List.of("one", "three")) {
            run.parallelize(List.of(text), 1).write(lines(out).overwrite()).await();
            read.add(run.textFile(out).map(line -> counted("read", line)).first().await());
          }
          return read;
        };
    assertThat(tryWith(rewriting)).isEqualTo(tryWith(rewriting)).containsExactly("one", "three");
    assertThat(calls("read")).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void filesKnowTheirWriteAndRefuseAnEarlierTry(boolean single) throws Exception {
    Path out = folder.resolve("missing/out");
    FileSink<String> sink = single ? lines("" + out).singleFile() : lines("" + out);
    var second = new WriteId("abc", 2);
    Run run = filbert.newRun("tries");
    var rows = run.parallelize(List.of("a"), 1);

    Sink<String> paused =
        inputs -> overtaken(sink.open(inputs, new WriteId("abc", 1)), sink, second);
    assertThatThrownBy(() -> rows.write(paused).await()).hasRootCauseInstanceOf(IOException.class);
    assertThat(folder).isEmptyDirectory();

    Sink<String> owner =
        inputs -> overtaken(sink.open(inputs, second), sink, new WriteId("abc", 1));
    rows.write(owner).await();
    assertThat(sink.takeOver(new WriteId("abc", 3))).isTrue();
    assertThat(sink.takeOver(new WriteId("abd", 3))).isFalse();
    assertThat(run.textFile("" + out).collect().await()).containsExactly("a");
    run.close().await();
  }

  /** Another try takes the write over just before the commit. */
  private static <R> Sink.Output<String, R> overtaken(
      Sink.Output<String, R> output, Sink.Resumable<String> sink, WriteId other) {
    return new Sink.Output<>() {
      @Override
      public R write(Iterator<String> records) throws Exception {
        return output.write(records);
      }

      @Override
      public void commit(List<R> receipts) throws Exception {
        assertThat(sink.takeOver(other)).isFalse();
        output.commit(receipts);
      }

      @Override
      public void abort() throws Exception {
        output.abort();
      }
    };
  }
}
