package dev.filbert.submitter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Dataset;
import dev.filbert.Pair;
import dev.filbert.Run;
import dev.filbert.Source;
import dev.filbert.master.Waits;
import io.vertx.core.Future;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordedResultsTest extends Retries {
  static volatile String version;

  private static Dataset<Long> numbers(Run run) {
    return run.range(0, 10, 2).map(n -> counted("numbers", n));
  }

  @Test
  void finishedActionsAreNotComputedAgain() throws Exception {
    Try<List<Object>> actions =
        run -> {
          Dataset<Long> numbers = numbers(run);
          var pairs = numbers.mapToPair(n -> Pair.of(n % 3, n));
          numbers.foreach(n -> counted("effect", n)).await();
          return List.of(
              numbers.count().await(),
              numbers.take(7).await(),
              numbers.reduce(Long::sum).await(),
              numbers.top(2).await(),
              numbers.takeSample(false, 3, 1).await(),
              numbers.zipWithIndex().collect().await(),
              pairs.sortByKey().collect().await(),
              pairs.join(pairs).count().await(),
              pairs.reduceByKey(Long::sum).lookup(1L).await());
        };
    List<Object> first = tryWith(actions);
    assertThat(calls("numbers")).isPositive();
    assertThat(calls("effect")).isEqualTo(10);

    assertThat(tryWith(actions)).isEqualTo(first);
    assertThat(calls("numbers") + calls("effect")).isZero();
  }

  @Test
  void equalJobsOfOneTryEachRun() throws Exception {
    tryWith(run -> numbers(run).count().await() + numbers(run).count().await());
    assertThat(calls("numbers")).isEqualTo(20);
  }

  @Test
  void aResultIsRecordedBeforeTheProgramCanChangeIt() throws Exception {
    Try<List<Long>> growing =
        run -> {
          List<Long> list = numbers(run).map(n -> new ArrayList<>(List.of(n))).first().await();
          list.add(7L);
          return list;
        };
    assertThat(tryWith(growing)).isEqualTo(tryWith(growing)).containsExactly(0L, 7L);
  }

  @Test
  void jobsThatStartInAnotherOrderGetTheirOwnResults() throws Exception {
    tryWith(run -> times(run, 2).compose(first -> times(run, 3)).await());
    calls("numbers");

    assertThat(
            this.<List<Long>>tryWith(run -> List.of(times(run, 3).await(), times(run, 2).await())))
        .containsExactly(135L, 90L);
    assertThat(calls("numbers")).isZero();
  }

  private static Future<Long> times(Run run, long factor) {
    return numbers(run).map(n -> n * factor).reduce(Long::sum);
  }

  @Test
  void otherCapturesBroadcastsAndElementsAreComputedAgain() throws Exception {
    assertThat(this.<Integer>tryWith(run -> total(run, 1, 10, 100))).isEqualTo(111);
    assertThat(this.<Integer>tryWith(run -> total(run, 2, 10, 100))).isEqualTo(112);
    assertThat(this.<Integer>tryWith(run -> total(run, 1, 20, 100))).isEqualTo(121);
    assertThat(this.<Integer>tryWith(run -> total(run, 1, 10, 200))).isEqualTo(211);
    assertThat(calls("total")).isEqualTo(4);

    // What is made first takes the ids that the rest had before.
    assertThat(this.<Integer>tryWith(run -> run.broadcast(0).value() + total(run, 1, 10, 100)))
        .isEqualTo(111);
    assertThat(calls("total")).isZero();
  }

  @Test
  void aResourceIsKnownByWhatItOpens() throws Exception {
    assertThat(this.<Long>tryWith(run -> viaResource(run, 1, 10))).isEqualTo(11);
    assertThat(this.<Long>tryWith(run -> viaResource(run, 2, 10))).isEqualTo(12);
    assertThat(this.<Long>tryWith(run -> viaResource(run, 1, 20))).isEqualTo(21);
    assertThat(calls("open")).isEqualTo(3);

    assertThat(this.<Long>tryWith(run -> viaResource(run, 1, 10))).isEqualTo(11);
    assertThat(calls("open")).isZero();
  }

  private static long viaResource(Run run, long captured, long broadcast) {
    var shared = run.broadcast(broadcast);
    var sum = run.resource(() -> counted("open", captured + shared.value()));
    return run.range(0, 1, 1).mapAsync(1, n -> Future.succeededFuture(sum.get())).first().await();
  }

  private static int total(Run run, int captured, int broadcast, int element) {
    var shared = run.broadcast(broadcast);
    return run.parallelize(List.of(element), 1)
        .map(n -> counted("total", n + captured + shared.value()))
        .first()
        .await();
  }

  @Test
  void changedAndAddedFilesAreReadAgain() throws Exception {
    Files.writeString(folder.resolve("a"), "1\n");
    String path = folder.toString();
    Try<List<String>> lines =
        run -> run.textFile(path).map(it -> counted("line", it)).collect().await();
    assertThat(tryWith(lines)).isEqualTo(tryWith(lines));
    assertThat(calls("line")).isOne();

    Files.writeString(folder.resolve("a"), "2\n");
    assertThat(tryWith(lines)).containsExactly("2");
    Files.writeString(folder.resolve("b"), "3\n");
    assertThat(tryWith(lines)).containsExactly("2", "3");
  }

  @Test
  void aSourceIsTakenForUnchangedOnlyByItsVersion() throws Exception {
    Try<Long> count = run -> run.read(new Versioned()).count().await();
    List<Integer> reads = new ArrayList<>();
    for (String each : new String[] {null, null, "1", "1", "2"}) {
      version = each;
      tryWith(count);
      reads.add(calls("source"));
    }
    assertThat(reads).containsExactly(1, 1, 1, 0, 1);
  }

  record Versioned() implements Source<String> {
    @Override
    public Optional<String> version() {
      return Optional.ofNullable(version);
    }

    @Override
    public List<Split<String>> split(int partitions) {
      return List.of(
          () ->
              new Records<>() {
                @Override
                public boolean hasNext() {
                  return counted("source", false);
                }

                @Override
                public String next() {
                  throw new AssertionError();
                }
              });
    }
  }

  @Test
  void aResultBeyondTheBoundIsComputedAgain() throws Exception {
    Try<Long> both =
        run ->
            run.range(0, 1, 1).map(n -> counted("large", new byte[300_000])).first().await().length
                + numbers(run).count().await();
    assertThat(tryWith(both)).isEqualTo(tryWith(both)).isEqualTo(300_010);
    assertThat(calls("large")).isEqualTo(2);
    assertThat(calls("numbers")).isEqualTo(10);
  }

  @Test
  void accumulatorsAreRestoredAndStillCountOnce() throws Exception {
    List<Object> calm = tryWith(run -> accumulate(run, 0));
    assertThat(calm).startsWith(10L, 10L, 0L, 10L, 8L, 3L, 10L, 8L, 3L);
    calls("numbers");

    assertThat(this.<Object>tryWith(run -> accumulate(run, 0))).isEqualTo(calm);
    assertThat(calls("numbers")).isZero();
    // The last job makes the passes of the restored ones again.
    assertThat(this.<Object>tryWith(run -> accumulate(run, 1))).isEqualTo(calm);
    assertThat(calls("numbers")).isPositive();
  }

  @Test
  void soAreThoseBeneathASharedDataset() throws Exception {
    Try<Long> build =
        run -> {
          var rows = run.longAccumulator("rows");
          Dataset<Long> shared =
              run.range(0, 10, 2)
                  .map(
                      n -> {
                        rows.add(1);
                        return n;
                      })
                  .shared("counted");
          shared.count().await();
          shared.filter(n -> counted("filter", true)).count().await();
          return rows.value();
        };
    assertThat(List.of(tryWith(build), tryWith(build))).containsOnly(10L);
    assertThat(calls("filter")).isEqualTo(10);
  }

  private static List<Object> accumulate(Run run, long last) {
    var rows = run.longAccumulator("same name");
    var merges = run.longAccumulator("same name");
    var ends = run.longAccumulator("same name");
    var seen = run.<Long>collectionAccumulator("seen");
    var pairs =
        numbers(run)
            .mapToPair(
                n -> {
                  rows.add(1);
                  seen.add(n);
                  return Pair.of(n % 3, 1L);
                });
    var ones = run.range(0, 3, 1).mapToPair(n -> Pair.of(n, n));
    var sums =
        pairs
            .join(ones)
            .mapValues(Pair::key)
            .coalesce(1)
            .mapToPair(pair -> Pair.of(pair.key() % 2, pair.value()))
            .reduceByKey(
                (a, b) -> {
                  merges.add(1);
                  return a + b;
                });
    List<Object> values = new ArrayList<>(List.of(pairs.count().await()));
    values.addAll(List.of(rows.value(), merges.value()));
    sums.foreach(pair -> ends.add(pair.key() + 1)).await();
    values.addAll(List.of(rows.value(), merges.value(), ends.value()));
    sums.filter(pair -> pair.value() > last).count().await();
    values.addAll(List.of(rows.value(), merges.value(), ends.value(), seen.value()));
    return values;
  }

  private static Dataset<Long> saved(Run run, String place) {
    var rows = run.longAccumulator("rows");
    Dataset<Long> random =
        run.range(0, 100, 2)
            .map(
                n -> {
                  rows.add(1);
                  return counted("random", ThreadLocalRandom.current().nextLong(1L << 40));
                });
    random = place == null ? random.checkpoint() : random.checkpoint(place);
    assertThat(random.count().await()).isEqualTo(rows.value()).isEqualTo(100);
    return random;
  }

  @Test
  void aCheckpointWithoutAFolderIsReadAgain() throws Exception {
    long sum = tryWith(run -> saved(run, null).reduce(Long::sum).await());
    assertThat(this.<Object>tryWith(run -> saved(run, null).fold(0L, Long::sum).await()))
        .isEqualTo(sum);
    assertThat(calls("random")).isEqualTo(100);
  }

  @Test
  void aCheckpointIsSparedUntilItsRunHasSucceeded() throws Exception {
    String place = folder.toString();
    long sum = tryWith(run -> saved(run, place).reduce(Long::sum).await());
    Run other = filbert.newRun("sweeps the folder");
    other.range(0, 1, 1).checkpoint(place).count().await();
    other.close().await();

    assertThat(this.<Object>succeedWith(run -> saved(run, place).fold(0L, Long::sum).await()))
        .isEqualTo(sum);
    assertThat(calls("random")).isEqualTo(100);
    Waits.until("the checkpoint has gone", () -> folder.toFile().list().length == 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lost", "cut", "changed"})
  void whatWasBuiltOnADamagedCheckpointIsNotMixedWithItsReplacement(String damage)
      throws Exception {
    String place = folder.toString();
    long before = tryWith(run -> saved(run, place).reduce(Long::sum).await());
    Path file = filesBelow(folder).stream().filter(it -> !it.endsWith("kept")).findAny().get();
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= (byte) (damage.equals("changed") ? 1 : 0);
    Files.delete(file);
    if (!damage.equals("lost")) {
      Files.write(file, Arrays.copyOf(bytes, bytes.length - (damage.equals("cut") ? 1 : 0)));
    }

    List<Long> sums =
        tryWith(
            run -> {
              Dataset<Long> random = saved(run, place);
              return List.of(random.reduce(Long::sum).await(), random.fold(0L, Long::sum).await());
            });
    assertThat(sums.get(0)).isEqualTo(sums.get(1)).isNotEqualTo(before);
    assertThat(filesBelow(folder)).hasSize(3);
  }
}
