package dev.filbert.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.Dataset;
import dev.filbert.formats.Parquet;
import dev.filbert.s3.testing.FaultProxy;
import dev.filbert.s3.testing.FaultProxy.Fault;
import dev.filbert.s3.testing.FaultProxy.Reply;
import dev.filbert.s3.testing.FaultProxy.Request;
import dev.filbert.s3.testing.S3Server;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OnS3Test extends Tables {
  private static S3Server s3;
  private static FaultProxy faults;

  @BeforeAll
  static void startServer() throws Exception {
    s3 = new S3Server();
    faults = s3.faults();
  }

  @AfterAll
  static void stopServer() throws Exception {
    s3.close();
  }

  @BeforeEach
  void makeBucket() {
    faults.reset();
    table = s3.newBucket() + "/lake/a b%20+";
  }

  private static boolean isCommit(Request request) {
    return request.is("PUT", ".json");
  }

  @Test
  void aTableIsWrittenRacedForCheckpointedReadAndVacuumed() {
    write(sales(900, 902, 3), byDay());
    List<Future<Void>> racing = new ArrayList<>();
    for (int id = 0; id < 4; id++) {
      racing.add(run.parallelize(sales(id, id + 1, 1), 1).write(byDay().append()));
    }
    Future.all(racing).await();
    for (int id = 4; id < 10; id++) {
      write(sales(id, id + 1, 2), byDay().replacePartitions());
    }
    s3.delete(table + "/_delta_log/00000000000000000000.json");

    assertThat(Delta.vacuum(table + "/", Duration.ofHours(1))).isZero();
    assertThat(Delta.vacuum(table, Duration.ZERO)).isEqualTo(5);
    assertThat(read(Sale.class))
        .containsExactlyInAnyOrderElementsOf(
            all(sales(0, 4, 1), sales(9, 10, 2), sales(900, 902, 3)));
    faults.reset();
    assertThat(
            run.read(Delta.source(table, Sale.class)).filter(it -> it.day() == 2).count().await())
        .isEqualTo(1);
    assertThat(faults.requests()).noneMatch(request -> request.line().matches(".*day=[13].*"));
    for (String path : List.of(table, table + "/day=1", table + "/*/*.parquet")) {
      assertThatThrownBy(() -> read(Parquet.source(path, Sale.class)))
          .hasMessageContaining("Delta.source");
    }
  }

  @Test
  void aJobDoesNotReplaceRowsThatItHasNotRead() {
    write(sales(0, 2, 1), byDay());
    Dataset<Sale> seen = run.read(Delta.source(table, Sale.class));
    seen.filter(it -> it.id() == 1).write(byDay().overwrite()).await();

    assertThatThrownBy(() -> seen.write(byDay().overwrite()).await())
        .hasMessageContaining("read its version 0");
    assertThat(read(Sale.class)).isEqualTo(sales(1, 2, 1));
    assertThat(s3.keys(table + "/day=1")).hasSize(3);
  }

  @Test
  void aCommitLandsOnceThoughItsReplyIsLostOrItMeetsAConflict() {
    AtomicInteger lost = faults.inject(OnS3Test::isCommit, 1, Fault.LOST_REPLY);
    write(sales(0, 2, 1), byDay().append());
    AtomicInteger conflicts =
        faults.inject(
            OnS3Test::isCommit, 1, server -> Reply.error(409, "ConditionalRequestConflict"));
    write(sales(2, 4, 1), byDay().append());

    assertThat(List.of(lost.get(), conflicts.get())).containsOnly(0);
    assertThat(read(Sale.class)).isEqualTo(sales(0, 4, 1));
    assertThat(s3.keys(table + "/_delta_log")).hasSize(2);
  }

  @Test
  void aStoreThatIgnoresTheConditionIsRefusedBeforeAnyTask() {
    faults.always(
        request -> request.has("If-None-Match"),
        server -> {
          server.call();
          return new Reply(200, Map.of(), new byte[0], 0);
        });

    assertRefused(new Sale(1, 1, "a"), byDay()).hasMessageContaining("ignores If-None-Match");
    assertThat(faults.requests()).noneMatch(request -> request.is("PUT", "day="));
    assertThat(s3.keys(table)).isEmpty();
  }
}
