package dev.filbert.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Dataset;
import dev.filbert.Run;
import dev.filbert.Source;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Users' code that blocks at the submitter. */
class WaitingCodeTest {
  private static final int JOBS = 200;

  @RegisterExtension static final LocalFilbert local = new LocalFilbert("local[2]");

  private static final AtomicLong SUM = new AtomicLong();
  private static final AtomicLong WAITING = new AtomicLong();

  @Test
  void manySplitsMayEachAwaitAnAction() throws TimeoutException {
    Run run = local.run();
    Source<Long> source = partitions -> addUp();

    awaitMany(() -> run.read(source).count());
  }

  @Test
  void manyHandlersMayEachAwaitAnAction() throws TimeoutException {
    Run run = local.run();
    Dataset<Long> one = run.range(0, 1, 1);

    awaitMany(() -> run.runJob(one, List.of(0), all -> all.next(), (at, value) -> addUp()));
  }

  @Test
  void aRunWhoseCodeWaitsForGoodHoldsUpNoOtherAndClosingItFreesItsThreads() throws Exception {
    Run stuck = local.filbert().newRun("stuck");
    Source<Long> endless = partitions -> waitForGood();
    Stream.generate(() -> stuck.read(endless)).limit(40).forEach(Dataset::count);
    LocalFilbert.await().until(() -> WAITING.get() == 40);

    assertThat(local.run().range(0, 3, 2).collect().await(1, TimeUnit.MINUTES)).hasSize(3);
    stuck.close();

    LocalFilbert.await().until(() -> WAITING.get() == 0);
  }

  private static List<Source.Split<Long>> waitForGood() throws InterruptedException {
    WAITING.incrementAndGet();
    try {
      new CountDownLatch(1).await();
      return List.of();
    } finally {
      WAITING.decrementAndGet();
    }
  }

  private static List<Source.Split<Long>> addUp() {
    SUM.addAndGet(local.run().range(0, 3, 2).reduce(Long::sum).await());
    return List.of();
  }

  private static void awaitMany(Supplier<Future<?>> job) throws TimeoutException {
    SUM.set(0);
    Future.all(Stream.generate(job).limit(JOBS).toList()).await(1, TimeUnit.MINUTES);
    assertThat(SUM).hasValue(3 * JOBS);
  }
}
