package dev.filbert.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Aggregates;
import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.LongAccumulator;
import dev.filbert.Pair;
import dev.filbert.PairDataset;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.assertj.core.api.AbstractCollectionAssert;
import org.assertj.core.api.ObjectAssert;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs over tables, with each join method and without the optimiser. */
class OptimizerTest {
  record Sale(long id, long shop, double price, String note) {}

  record Shop(long id, String town, String owner) {}

  private static final int SALES = 12_000;
  private static String wantedNote = "note 1";
  @TempDir private static Path folder;
  private static final List<Filbert> ENGINES = new ArrayList<>();
  private static Vertx vertx;

  @BeforeAll
  static void start() {
    vertx = Vertx.vertx();
    for (JsonObject settings :
        List.of(
            new JsonObject(),
            JsonObject.of("optimizer.broadcast-size", 0),
            JsonObject.of("optimizer.broadcast-size", 100),
            JsonObject.of("executor.memory", "256KiB"),
            JsonObject.of("optimizer.enabled", false))) {
      var options = new FilbertOptions().setMaster("local[2]");
      settings.forEach(setting -> options.set(setting.getKey(), setting.getValue()));
      ENGINES.add(Filbert.start(vertx, options).await());
    }
    Run run = ENGINES.get(0).newRun("test");
    run.range(0, SALES, 6)
        .map(i -> new Sale(i, i * 7 % 500, i / 10.0, "note " + i % 3))
        .write(Parquet.sink(folder.resolve("sales").toString(), Sale.class))
        .await();
    run.range(400, 600, 2)
        .map(i -> new Shop(i, "town " + i % 4, "owner " + i))
        .write(Csv.sink(folder.resolve("shops").toString(), Shop.class))
        .await();
  }

  @AfterAll
  static void stop() {
    ENGINES.forEach(engine -> engine.close().await());
    vertx.close().await();
  }

  private static Dataset<Sale> sales(Run run) {
    return run.read(Parquet.source(folder.resolve("sales").toString(), Sale.class), 4);
  }

  private static PairDataset<Long, Shop> shops(Run run) {
    return run.read(Csv.source(folder.resolve("shops").toString(), Shop.class)).keyBy(Shop::id);
  }

  private static PairDataset<Long, Pair<Sale, Shop>> joined(Run run) {
    return sales(run).keyBy(Sale::shop).join(shops(run));
  }

  /** The answer, which every engine must give. */
  private static <T> T agreed(Function<Run, T> program) {
    List<T> answers = ENGINES.stream().map(engine -> program.apply(engine.newRun("test"))).toList();
    answers.forEach(answer -> assertThat(answer).isEqualTo(answers.get(answers.size() - 1)));
    return answers.get(0);
  }

  private static ObjectAssert<Object> answerOf(Function<Run, Object> program) {
    Object answer = agreed(program);
    return assertThat(answer);
  }

  private static AbstractCollectionAssert<?, ?, Object, ?> rowsOf(
      Function<Run, Dataset<?>> program) {
    Set<Object> rows = agreed(run -> new HashSet<>(setOf(program.apply(run))));
    return assertThat(rows);
  }

  private static <T> Set<T> setOf(Dataset<T> dataset) {
    List<T> all = dataset.collect().await();
    assertThat(new HashSet<>(all)).hasSize(all.size());
    return new HashSet<>(all);
  }

  @Test
  void measuresAndSortedGroupsReadOnlyWhatTheirFunctionsUse() {
    var measures =
        Aggregates.all(
            (a, b, c, d, e, f, g, h) -> List.of(a, b, c, d, e, f, g, h),
            Aggregates.count(),
            Aggregates.sumLong(Sale::id),
            Aggregates.mean(Sale::id),
            Aggregates.max(Sale::id),
            Aggregates.stats(Sale::shop),
            Aggregates.approxQuantiles(Sale::id, 0.5),
            Aggregates.approxDistinctCount(Sale::id),
            Aggregates.<Sale>distinctCount(sale -> sale.id() / 1000));
    List<Function<Run, Dataset<?>>> programs =
        List.of(
            run -> sales(run).keyBy(Sale::shop).aggregateByKey(measures),
            run ->
                sales(run)
                    .keyBy(Sale::shop)
                    .groupByKeySorted(sale -> -sale.id())
                    .mapValues(all -> all.iterator().next().shop()));

    for (var program : programs) {
      rowsOf(program).hasSize(500);
      assertThat(program.apply(ENGINES.get(0).newRun("test")).explain().await())
          .contains("reads 2 of 4 columns [id, shop]")
          .doesNotContain("not fully understood");
    }
  }

  @Test
  void explainShowsColumnsSkipsAndMethodsAndRunsNoJob() {
    Run run = ENGINES.get(0).newRun("test");
    String text =
        sales(run)
            .filter(sale -> sale.id() < 100)
            .keyBy(Sale::shop)
            .join(shops(run))
            .map(pair -> pair.value().value().town())
            .map(town -> town + Math.random())
            .explain()
            .await();
    assertThat(text)
        .contains("reads 2 of 4 columns [id, shop]", "reads 2 of 3 columns [id, town]", "id < 100")
        .contains("joins by key")
        .containsPattern("not fully understood: OptimizerTest.java:\\d+ .*random");
    assertThat(joined(run).explain().await())
        .contains("broadcasts the right side and reads only its keys in shop");
  }

  @Test
  void aRecordThatIsComparedOrPrintedKeepsEveryComponent() {
    answerOf(run -> sales(run).distinct().map(Sale::shop).count().await()).isEqualTo((long) SALES);
    answerOf(run -> sales(run).keyBy(sale -> sale).reduceByKey((a, b) -> a).count().await())
        .isEqualTo((long) SALES);
    answerOf(run -> sales(run).map(sale -> "" + sale).first().await())
        .asString()
        .contains("note 0");
    answerOf(
            run ->
                sales(run)
                    .map(sale -> new JsonObject().put("it", sale).getMap().toString())
                    .first()
                    .await())
        .asString()
        .contains("note 0");
  }

  @Test
  void whatIsNotUnderstoodRunsAsWritten() {
    Function<Run, Dataset<Sale>> byStatic =
        run -> sales(run).filter(sale -> sale.note().equals(wantedNote));
    answerOf(run -> byStatic.apply(run).count().await()).isEqualTo(SALES / 3L);
    wantedNote = "none";
    answerOf(run -> byStatic.apply(run).count().await()).isEqualTo(0L);
    assertThat(byStatic.apply(ENGINES.get(0).newRun("test")).explain().await())
        .containsPattern("not fully understood: .*wantedNote");
    answerOf(
            run ->
                sales(run)
                    .filter(
                        sale -> {
                          try {
                            return 1 / sale.shop() > 1;
                          } catch (ArithmeticException e) {
                            return sale.note().endsWith("0");
                          }
                        })
                    .count()
                    .await())
        .isEqualTo(SALES / 1500L);
  }

  @Test
  void aRecordsOwnCodeSeesNoMadeUpValue() {
    record Strict(long id, String note) {
      Strict {
        Objects.requireNonNull(note);
      }
    }
    record Shifted(long id, String note) {
      @Override
      public long id() {
        return id + 1_000_000L * note.length();
      }
    }
    String path = folder.resolve("sales").toString();
    Function<Run, Dataset<Long>> strict =
        run -> run.read(Parquet.source(path, Strict.class)).map(Strict::id);
    rowsOf(strict::apply).hasSize(SALES);
    answerOf(run -> run.read(Parquet.source(path, Strict.class)).first().await())
        .isEqualTo(new Strict(0, "note 0"));
    assertThat(strict.apply(ENGINES.get(0).newRun("test")).explain().await())
        .contains("constructor");
    rowsOf(
            run ->
                run.read(Parquet.source(path, Shifted.class))
                    .filter(it -> it.id() == 6_000_005)
                    .map(Shifted::id))
        .containsExactly(6_000_005L);
  }

  @Test
  void aStageReportsWhatItSkipped() {
    Run run = ENGINES.get(0).newRun("test");
    assertThat(sales(run).filter(sale -> sale.id() < 100).count().await()).isEqualTo(100);
    assertThat(StageReports.of(ENGINES.get(0), run).stages())
        .singleElement()
        .extracting(stage -> stage.getJsonObject("skipped").encode())
        .isEqualTo("{\"files\":0,\"rowGroups\":5,\"rows\":0}");
  }

  @Test
  void indexesSamplesAndCountsComeBeforeAFilterThatCouldSkip() {
    answerOf(
            run ->
                sales(run)
                    .zipWithIndex()
                    .filter(it -> it.key().id() == SALES - 1)
                    .values()
                    .collect()
                    .await())
        .isEqualTo(List.of(SALES - 1L));
    rowsOf(
            run ->
                sales(run).sample(false, 0.5, 1).filter(it -> it.id() > SALES - 1000).map(Sale::id))
        .isNotEmpty();
    long counted =
        agreed(
            run -> {
              LongAccumulator seen = run.longAccumulator("seen");
              Dataset<Sale> counting =
                  sales(run)
                      .map(
                          sale -> {
                            seen.add(1);
                            return sale;
                          });
              counting.filter(sale -> sale.id() == 5).count().await();
              counting.map(Sale::note).collect().await();
              counting.keyBy(Sale::shop).join(shops(run)).count().await();
              return seen.value();
            });
    assertThat(counted).isEqualTo(SALES);
  }

  @Test
  void aSecondJobNeverGetsWhatWasCutDownForTheFirst() {
    List<Function<Run, Dataset<Sale>>> shared =
        List.of(
            run -> sales(run).cache(),
            run -> sales(run).repartition(3),
            run -> sales(run).sortBy(Sale::price, false),
            run -> joined(run).values().map(Pair::key),
            run -> sales(run).groupBy(Sale::shop).flatMap(Pair::value));
    for (Function<Run, Dataset<Sale>> make : shared) {
      Set<Sale> whole =
          agreed(
              run -> {
                Dataset<Sale> dataset = make.apply(run);
                dataset.filter(sale -> sale.id() < 100).map(Sale::id).collect().await();
                return setOf(dataset);
              });
      assertThat(whole).contains(new Sale(11_999, 11_999 * 7 % 500, 1199.9, "note 2"));
    }
  }

  @Test
  void whatIsRandomIsShuffledOnce() {
    for (Filbert engine : ENGINES) {
      Run run = engine.newRun("test");
      var tagged =
          sales(run)
              .mapToPair(sale -> Pair.of(sale.shop(), Pair.of(sale.id(), UUID.randomUUID())))
              .join(shops(run));
      assertThat(setOf(tagged.map(it -> it.value().key().value())))
          .isEqualTo(
              new HashSet<>(
                  tagged.collect().await().stream().map(it -> it.value().key().value()).toList()))
          .isEqualTo(setOf(tagged.mapPartitions(rows -> rows).map(it -> it.value().key().value())));
    }
  }

  @Test
  void outerJoinsKeepEachUnmatchedRowOnce() {
    int matched = SALES / 5;
    rowsOf(run -> sales(run).keyBy(Sale::shop).leftOuterJoin(shops(run))).hasSize(SALES);
    rowsOf(run -> shops(run).rightOuterJoin(sales(run).keyBy(Sale::shop))).hasSize(SALES);
    rowsOf(run -> shops(run).leftOuterJoin(sales(run).keyBy(Sale::shop))).hasSize(matched + 100);
    rowsOf(run -> shops(run).fullOuterJoin(sales(run).keyBy(Sale::shop))).hasSize(SALES + 100);
    rowsOf(run -> sales(run).keyBy(Sale::shop).subtractByKey(shops(run))).hasSize(SALES - matched);
  }

  @Test
  void nullMatchesNullThroughAKeyFilter() {
    record Tagged(Long id, Optional<String> tag) {}
    String path = folder.resolve("tagged").toString();
    ENGINES
        .get(0)
        .newRun("test")
        .range(0, 3000, 3)
        .map(i -> new Tagged(i == 2999 ? null : i, Optional.empty()))
        .write(Parquet.sink(path, Tagged.class))
        .await();
    Set<Pair<Long, String>> found =
        agreed(
            run ->
                setOf(
                    run.read(Parquet.source(path, Tagged.class))
                        .keyBy(Tagged::id)
                        .join(run.range(0, 2, 2).mapToPair(i -> Pair.of(i == 0 ? null : i, "x")))
                        .mapValues(Pair::value)));
    assertThat(found).containsExactlyInAnyOrder(Pair.of(null, "x"), Pair.of(1L, "x"));
    Function<Run, PairDataset<Long, Tagged>> large =
        run -> run.read(Parquet.source(path, Tagged.class)).keyBy(Tagged::id);
    Function<Run, PairDataset<Long, Long>> small =
        run -> run.range(0, 2, 2).keyBy(i -> i == 0 ? null : i);
    rowsOf(run -> large.apply(run).leftOuterJoin(small.apply(run)).mapValues(Pair::value))
        .hasSize(3000)
        .contains(Pair.of(null, Optional.of(0L)), Pair.of(2L, Optional.empty()));
    rowsOf(run -> large.apply(run).subtractByKey(small.apply(run)).keys())
        .hasSize(2998)
        .doesNotContainNull();
  }

  @Test
  void aJoinClaimsOnlyThePartitioningThatItHas() {
    int matched = SALES / 5;
    answerOf(run -> joined(run).cache().join(shops(run).partitionBy(4)).count().await())
        .isEqualTo((long) matched);
    answerOf(run -> joined(run).mapValues(it -> 1L).reduceByKey(Long::sum).count().await())
        .isEqualTo(100L);
    answerOf(run -> joined(run).lookup(450L).await().size()).isEqualTo(SALES / 500);
    answerOf(
            run ->
                joined(run)
                    .keys()
                    .mapPartitions(
                        keys -> {
                          Set<Long> distinct = new HashSet<>();
                          keys.forEachRemaining(distinct::add);
                          return distinct.iterator();
                        })
                    .count()
                    .await())
        .isEqualTo(100L);
    rowsOf(
            run ->
                joined(run)
                    .map(it -> Pair.of(it.key(), TaskContext.get().partitionId()))
                    .distinct())
        .hasSize(100);
  }

  @Test
  void whatDependsOnOrderIsOneValueInEveryJob() {
    for (Filbert engine : ENGINES) {
      var pairs = joined(engine.newRun("test"));
      var sample = pairs.sample(false, 0.3, 7);
      assertThat(sample.map(it -> it.value().key().id()).collect().await())
          .isEqualTo(sample.collect().await().stream().map(it -> it.value().key().id()).toList());
      assertThat(
              pairs
                  .map(it -> it.value().key().shop())
                  .zip(pairs.map(it -> it.value().value()))
                  .filter(it -> it.key() != it.value().id())
                  .count()
                  .await())
          .isZero();
    }
    Function<Filbert, Object> sums =
        engine ->
            joined(engine.newRun("test"))
                .mapToPair(it -> Pair.of(it.value().value().town(), it.value().key().price()))
                .reduceByKey(Double::sum)
                .collect()
                .await();
    assertThat(sums.apply(ENGINES.get(3)))
        .as("with no room for the table")
        .isEqualTo(sums.apply(ENGINES.get(0)));
  }

  @Test
  void aCacheThatIsAskedForLaterIsUsed() {
    Run run = ENGINES.get(0).newRun("test");
    Dataset<Pair<Long, Double>> random = sales(run).map(sale -> Pair.of(sale.id(), Math.random()));
    Dataset<Double> values = random.map(Pair::value);
    values.count().await();
    random.cache();
    assertThat(values.collect().await())
        .isEqualTo(random.collect().await().stream().map(Pair::value).toList());
  }

  @Test
  void aLongLoopOfJoinsEnds() {
    Run run = ENGINES.get(0).newRun("test");
    PairDataset<Long, Shop> shops = shops(run);
    PairDataset<Long, Long> rounds = sales(run).mapToPair(sale -> Pair.of(sale.shop(), 0L));
    for (int i = 0; i < 60; i++) {
      rounds = rounds.join(shops).mapToPair(it -> Pair.of(it.key(), it.value().key() + 1));
    }
    assertThat(rounds.values().reduce(Long::sum).await()).isEqualTo(60L * SALES / 5);
  }
}
