package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Dataset;
import dev.filbert.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A task that reads many splits has one open at a time. */
class ReadersTest {
  @RegisterExtension static final LocalFilbert local = new LocalFilbert("local[1]");

  private static final int SPLITS = 10;

  static Stream<Named<UnaryOperator<Dataset<Integer>>>> steps() {
    return Stream.of(
        Named.of("nothing", numbers -> numbers),
        Named.of("union", numbers -> numbers.union(numbers)),
        Named.of("cache", Dataset::cache),
        Named.of("cartesian", numbers -> numbers.cartesian(numbers).map(pair -> pair.key())),
        Named.of("pulled", numbers -> numbers.coalesce(2).mapPartitions(all -> all)),
        Named.of("read in part", ReadersTest::firsts),
        Named.of("read in part, and cached", numbers -> firsts(numbers).cache()));
  }

  @ParameterizedTest
  @MethodSource("steps")
  void eachReaderIsClosedOnceBeforeTheNextIsOpened(UnaryOperator<Dataset<Integer>> step) {
    var probe = new Probe();
    Source<Integer> source =
        wanted -> IntStream.range(0, SPLITS).mapToObj(n -> splitOf(probe)).toList();

    long count = step.apply(local.run().read(source)).coalesce(1).count().await();

    List<Object> inTurn = new ArrayList<>();
    while (inTurn.size() < Math.max(2 * SPLITS, probe.notes().size())) {
      inTurn.addAll(List.of("open", "close"));
    }
    assertThat(probe.notes()).isEqualTo(inTurn);
    assertThat(count).isGreaterThanOrEqualTo(SPLITS);
  }

  private static Dataset<Integer> firsts(Dataset<Integer> numbers) {
    return numbers.mapPartitions(all -> List.of(all.next()).iterator());
  }

  private static Source.Split<Integer> splitOf(Probe probe) {
    return () -> new Counting(probe);
  }

  private static final class Counting implements Source.Records<Integer> {
    private final Probe probe;
    private int next;

    Counting(Probe probe) {
      this.probe = probe;
      probe.note("open");
    }

    @Override
    public boolean hasNext() {
      return next < 3;
    }

    @Override
    public Integer next() {
      return next++;
    }

    @Override
    public void close() {
      probe.note("close");
    }
  }
}
