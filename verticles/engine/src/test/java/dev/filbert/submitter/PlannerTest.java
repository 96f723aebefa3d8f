package dev.filbert.submitter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Source;
import dev.filbert.StorageLevel;
import dev.filbert.id.RunId;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Definition;
import dev.filbert.lineage.Lineage;
import dev.filbert.lineage.LineageText;
import dev.filbert.optimizer.Step;
import dev.filbert.plan.Routing;
import dev.filbert.plan.Transforms;
import dev.filbert.serial.Codec;
import dev.filbert.table.JoinKind;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** Lineage is built, printed and planned with no executor, scheduler or Vert.x. */
class PlannerTest {
  private final Call.Scope scope =
      new Call.Scope(new RunId("run"), Codec.ENGINE, new AtomicBoolean());
  private final AtomicInteger stages = new AtomicInteger();
  private final List<Promise<Planner.Splits>> listings = new ArrayList<>();
  private final Planner planner =
      new Planner(
          stages::getAndIncrement,
          false,
          read -> {
            listings.add(Promise.promise());
            return listings.get(listings.size() - 1).future();
          });

  @Test
  void onlyTheSideThatLiesElsewhereIsShuffled() {
    Lineage spread =
        dataset(new Lineage.Partitioned(call("partitionBy"), range(3), new Routing.ByHash(), 4));
    Lineage filtered =
        dataset(new Lineage.Transformed(call("filter"), spread, new Transforms.Concat(1), true));

    PlannedDataset joined = plan(join(filtered, range(5)));

    assertThat(joined.partitions).isEqualTo(4);
    assertThat(joined.inputs)
        .extracting(PlannedDataset.Input::dataset)
        .containsExactly(plan(filtered));
    assertThat(joined.shuffles)
        .extracting(shuffle -> shuffle.mapped().partitions)
        .containsExactly(5);
  }

  @Test
  void aSourceIsSplitOnceForAllWhoWantItAndAgainAfterAFailure() {
    Call call = call("read");
    Lineage read =
        dataset(new Lineage.Read(call, call.freeze((Source<Long>) count -> List.of()), 2));
    Future<PlannedDataset> failing = planner.plan(definitionOf(read));
    listings.get(0).fail("no such folder");

    Future<PlannedDataset> first = planner.plan(definitionOf(step(read)));
    Future<PlannedDataset> second = planner.plan(definitionOf(join(read, read)));
    listings
        .get(1)
        .complete(
            new Planner.Splits(List.of(), List.of(Path.of("input")), Step.Input.NONE, false, null));

    assertThat(failing.cause()).hasMessage("no such folder");
    assertThat(listings).hasSize(2);
    assertThat(second.result().parents()).containsOnly(first.result().parents().get(0));
    assertThat(first.result().allFiles()).containsExactly(Path.of("input"));
  }

  @Test
  void aCheckpointReachesDatasetsThatWereMadeEarlierAndLetsGoOfItsPast() {
    Lineage saved = step(range(2));
    var past = new WeakReference<>(definitionOf(saved).inputs().get(0));
    Lineage later = step(saved);

    definitionOf(saved).checkpoint(call("checkpoint"), null);

    assertThat(plan(later).parents().get(0).work).isInstanceOf(PlannedDataset.SaveFirst.class);
    // As publishing does, once it is saved.
    plan(saved).work = null;
    Awaitility.await()
        .until(
            () -> {
              System.gc();
              return past.get() == null;
            });
    assertThat(textOf(later)).isEqualTo("map\ncheckpoint\n");
  }

  @Test
  void theTextShowsBranchesAndWhatTheyShare() {
    Lineage shared = step(range(2));
    definitionOf(shared).persist(StorageLevel.DISK_ONLY);

    assertThat(textOf(join(step(shared), join(range(1), shared))))
        .isEqualTo(
            """
            join
            +- join
            |  +- map, persisted DISK_ONLY
            |  |  range
            |  range
            map
            map, as above
            """);
  }

  @Test
  void noDepthOverflowsAStackOrTakesQuadraticRoom() {
    Lineage deep = range(2);
    for (int i = 0; i < 20_000; i++) {
      deep = i % 2 == 0 ? join(deep, deep) : join(range(2), deep);
    }

    assertThat(plan(deep).partitions).isEqualTo(2);
    assertThat(textOf(deep).lines()).hasSize(40_001).allMatch(line -> line.length() < 100);
  }

  private Call call(String method) {
    return new Call(scope, method);
  }

  private Lineage range(int partitions) {
    return dataset(new Lineage.Range(call("range"), 0, 10, partitions));
  }

  private Lineage step(Lineage input) {
    return dataset(new Lineage.Transformed(call("map"), input, new Transforms.Concat(1), false));
  }

  private Lineage join(Lineage left, Lineage right) {
    return dataset(new Lineage.Joined(call("join"), left, right, JoinKind.INNER, 0));
  }

  private PlannedDataset plan(Lineage dataset) {
    return planner.plan(definitionOf(dataset)).result();
  }

  private static Lineage dataset(Lineage lineage) {
    return new Lineage.Reference(new Definition(lineage));
  }

  private static Definition definitionOf(Lineage dataset) {
    return ((Lineage.Reference) dataset).dataset();
  }

  private static String textOf(Lineage dataset) {
    return LineageText.of(definitionOf(dataset)).replaceAll(" at [^,\n]*", "");
  }
}
