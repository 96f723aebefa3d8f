package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.JobFailedException;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.Source;
import dev.filbert.plan.UserFrames;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ActionsTest {
  @RegisterExtension static final LocalFilbert local = new LocalFilbert("local[2]");

  @Test
  void orderedActionsPreferTheEarlierOfEqualElements() {
    Dataset<String> words = local.run().parallelize(List.of("bb", "a", "ccc", "dd", "e", "fff"), 4);

    assertThat(words.top(2).await()).containsExactly("fff", "e");
    assertThat(words.topBy(3, String::length).await()).containsExactly("ccc", "fff", "bb");
    assertThat(words.top(1, (a, b) -> b.compareTo(a)).await()).containsExactly("a");
    assertThat(words.takeOrdered(3, (a, b) -> a.length() - b.length()).await())
        .containsExactly("a", "e", "bb");
    assertThat(words.takeOrdered(0).await()).isEmpty();
    assertThat(words.takeOrdered(Integer.MAX_VALUE).await()).hasSize(6).isSorted();
    assertThat(
            List.of(
                words.min().await(),
                words.max().await(),
                words.minBy(String::length).await(),
                words.maxBy(String::length).await()))
        .containsExactly("a", "fff", "a", "ccc");
  }

  @Test
  void foldsMergePartitionsInTheirOrderWhicheverFinishesFirst() {
    var probe = new Probe();
    Dataset<String> letters =
        local
            .run()
            .parallelize(List.of("a", "b", "c", "d"), 4)
            .map(
                letter -> {
                  if (letter.equals("a")) {
                    probe.pass();
                  } else if (letter.equals("d")) {
                    probe.open();
                  }
                  return letter;
                });

    assertThat(letters.reduce(String::concat).await()).isEqualTo("abcd");
    assertThat(letters.fold("-", String::concat).await()).isEqualTo("--a-b-c-d");
    assertThat(
            letters
                .aggregate(new StringBuilder(), StringBuilder::append, StringBuilder::append)
                .await())
        .hasToString("abcd");
  }

  @Test
  void eachKeyHasItsOwnCopyOfAZeroThatIsAnArrayOfImmutableValues() {
    var totals =
        local
            .run()
            .range(0, 4, 1)
            .keyBy(n -> n % 2)
            .aggregateByKey(
                new Duration[] {Duration.ZERO},
                (total, n) -> {
                  total[0] = total[0].plusSeconds(n);
                  return total;
                },
                (a, b) -> new Duration[] {a[0].plus(b[0])})
            .mapValues(total -> total[0].toSeconds());

    assertThat(totals.collect().await())
        .containsExactlyInAnyOrder(Pair.of(0L, 2L), Pair.of(1L, 4L));
  }

  @Test
  void aTotalMayChangeItsTypeAndBeNull() {
    var records = local.run().<Object>parallelize(List.of(1L, 2L, "x", 3L, "drop", 4L, 5L), 1);

    Object total =
        records
            .reduce(
                (a, b) -> {
                  if (a instanceof Long left && b instanceof Long right) {
                    return left + right;
                  }
                  return b.equals("drop") ? null : a == null ? b : a + "," + b;
                })
            .await();

    assertThat(total).isEqualTo(9L);
    assertThat(records.reduce((a, b) -> a + "" + b).await()).isEqualTo("12x3drop45");
  }

  @Test
  void anEmptyDatasetHasNoFirstOrLeastElement() {
    Dataset<Long> empty = local.run().range(0, 0, 3);

    assertThat(empty.isEmpty().await()).isTrue();
    assertThat(empty.fold(0L, Long::sum).await()).isZero();
    for (Future<Long> action : List.of(empty.first(), empty.min(), empty.reduce(Long::sum))) {
      assertThatThrownBy(action::await)
          .isInstanceOf(NoSuchElementException.class)
          .hasMessageContaining("ActionsTest.java:");
    }
  }

  @Test
  void aDatasetOfNoPartitionsSucceedsAtOnce() {
    Dataset<String> none = local.run().read(partitions -> List.<Source.Split<String>>of());

    assertThat(none.collect().await()).isEmpty();
    assertThat(none.take(1).await()).isEmpty();
    assertThat(none.keyBy(String::length).sortByKey().groupByKey().count().await()).isZero();
  }

  @Test
  void takeComputesOnlyWhatItNeeds() {
    var probe = new Probe();
    Dataset<Long> numbers = local.run().range(0, 1000, 100).map(probe::note);

    assertThat(numbers.take(3).await()).containsExactly(0L, 1L, 2L);
    assertThat(probe.notes()).containsExactly(0L, 1L, 2L);
    assertThat(numbers.filter(x -> x % 300 == 299).take(2).await()).containsExactly(299L, 599L);
    assertThat(
            local
                .run()
                .range(0, 2, 1)
                .<Long>flatMap(x -> () -> Stream.iterate(x, y -> y + 1).iterator())
                .map(x -> -x)
                .take(2)
                .await())
        .containsExactly(0L, -1L);
  }

  @Test
  void keyedActionsCountCollectAndLookUp() {
    var probe = new Probe();
    PairDataset<Long, Long> pairs = local.run().range(0, 7, 3).keyBy(x -> x % 3);

    assertThat(pairs.countByKey().await()).isEqualTo(Map.of(0L, 3L, 1L, 2L, 2L, 2L));
    assertThat(pairs.keys().countByValue().await()).isEqualTo(Map.of(0L, 3L, 1L, 2L, 2L, 2L));
    assertThat(pairs.collectAsMap().await()).isEqualTo(Map.of(0L, 6L, 1L, 4L, 2L, 5L));
    assertThat(pairs.lookup(1L).await()).containsExactly(1L, 4L);
    assertThat(pairs.sortByKey(false, 3).lookup(2L).await()).containsExactly(2L, 5L);
    assertThat(pairs.partitionBy(50).mapValues(probe::note).lookup(0L).await())
        .containsExactly(0L, 3L, 6L);
    assertThat(probe.notes()).hasSize(3);
  }

  @Test
  void foreachRunsOnEveryElementAndPartition() {
    var probe = new Probe();

    local.run().range(0, 3, 2).foreach(probe::note).await();
    local.run().range(10, 14, 2).foreachPartition(all -> probe.note(all.next())).await();

    assertThat(probe.notes()).containsExactlyInAnyOrder(0L, 1L, 2L, 10L, 12L);
  }

  @Test
  void eachChosenPartitionReachesTheHandlerOnceAndOffTheEventLoop() {
    List<String> handled = new ArrayList<>();

    local
        .run()
        .runJob(
            local.run().range(0, 50, 5),
            List.of(4, 0, 2),
            Iterator::next,
            (partition, first) ->
                handled.add(partition + ":" + first + ":" + Context.isOnEventLoopThread()))
        .await();

    assertThat(handled).containsExactlyInAnyOrder("4:40:false", "0:0:false", "2:20:false");
  }

  @Test
  void anExceptionInAHandlerOrAMergeFailsTheAction() {
    var broken = new IllegalStateException("broken");
    Dataset<Long> numbers = local.run().range(0, 2, 2);

    assertThatThrownBy(
            () ->
                local
                    .run()
                    .runJob(
                        numbers,
                        List.of(0, 1),
                        Iterator::next,
                        (partition, value) -> {
                          throw broken;
                        })
                    .await())
        .isInstanceOf(JobFailedException.class)
        .cause()
        .isSameAs(broken);
    assertThatThrownBy(() -> numbers.reduce((a, b) -> b / a).await())
        .isInstanceOf(JobFailedException.class)
        .hasCauseInstanceOf(ArithmeticException.class);
  }

  @Test
  void anActionCompletesOnItsCallersContext() {
    Vertx application = Vertx.vertx();
    Context caller = application.getOrCreateContext();
    CompletableFuture<Context> completedOn = new CompletableFuture<>();

    caller.runOnContext(
        started ->
            local
                .run()
                .range(0, 9)
                .count()
                .onComplete(count -> completedOn.complete(Vertx.currentContext())));

    assertThat(completedOn.join()).isSameAs(caller);
    application.close().await();
  }

  @Test
  void aCallerWithoutAContextIsAnsweredOnFilbertsEvenIfItListensLate() {
    Future<Long> count = local.run().range(0, 9).count();
    CompletableFuture<Boolean> onEventLoop = new CompletableFuture<>();

    count.await();
    count.onComplete(done -> onEventLoop.complete(Context.isOnEventLoopThread()));

    assertThat(onEventLoop.join()).isTrue();
  }

  @Test
  void afterFilbertHasClosedOldAnswersStayAndNewActionsFail() {
    Filbert filbert = Filbert.start("local").await();
    Run run = filbert.newRun("closed");
    Future<Long> finished = run.range(0, 9).count();
    finished.await();
    Future<Long> unfinished = run.range(0, Long.MAX_VALUE).count();

    filbert.close().await();

    assertThat(finished.await()).isEqualTo(9);
    assertThatThrownBy(unfinished::await).isInstanceOf(CancellationException.class);
    assertThatThrownBy(() -> run.range(0, 9).count().await())
        .isInstanceOf(CancellationException.class);
    run.close().await();
  }

  @Test
  void aMissingInputFailsTheActionAndNamesThePathAndTheLine(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("late.txt");
    Dataset<String> lines = local.run().textFile(file.toString());

    assertThatThrownBy(() -> lines.count().await())
        .isInstanceOf(JobFailedException.class)
        .hasMessageContainingAll("textFile at ActionsTest.java:", "late.txt");
    Files.writeString(file, "a\nb\n");
    assertThat(lines.count().await()).isEqualTo(2);
  }

  @Test
  void noFrameOfTheEngineIsTakenForTheUsers(@TempDir Path folder) {
    Throwable listing =
        catchThrowable(() -> local.run().textFile(folder + "/absent").count().await());
    Throwable task =
        catchThrowable(
            () -> local.run().range(0, 2).map(x -> new Object()).distinct().count().await());

    for (Throwable thrown : List.of(listing, listing.getCause(), task, task.getCause())) {
      assertThat(thrown.getStackTrace())
          .isNotEmpty()
          .noneMatch(UserFrames.usersIn(thrown.getStackTrace()));
    }
  }

  @Test
  void outputAppearsWholeOrNotAtAll(@TempDir Path folder) {
    var probe = new Probe();
    String out = folder.resolve("out").toString();
    Dataset<Long> numbers = local.run().range(0, 6, 3);

    assertThatThrownBy(() -> numbers.map(x -> 1 / (5 - x)).saveAsTextFile(out).await())
        .hasCauseInstanceOf(ArithmeticException.class);
    assertThat(folder).isEmptyDirectory();
    numbers.saveAsTextFile(out).await();
    assertThat(local.run().textFile(out).collect().await())
        .containsExactly("0", "1", "2", "3", "4", "5");
    assertThatThrownBy(
            () -> numbers.map(probe::note).sortBy(x -> x, true).saveAsTextFile(out).await())
        .hasMessageContaining(out);
    assertThat(probe.notes()).isEmpty();
  }
}
