package dev.filbert.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.id.RunId;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.LocalFabric;
import dev.filbert.transport.Message;
import dev.filbert.transport.Service;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RemoteBucketsTest {
  private final Vertx vertx = Vertx.vertx();
  private final Fabric fabric = new LocalFabric(vertx);
  private final AtomicInteger calls = new AtomicInteger();

  @AfterEach
  void close() {
    vertx.close().await();
  }

  @Test
  void aFetchOutlastsAPassingFault() {
    Message emptyBlock = new BlockCalls.Chunk(new byte[0], new int[1], 0, null);

    assertThat(fetch(1, emptyBlock).next(new Frame())).isFalse();
    assertThat(calls).hasValue(2);
  }

  @Test
  void aHolderThatNeverAnswersIsUnreachable() {
    assertThatThrownBy(() -> fetch(Integer.MAX_VALUE, null).next(new Frame()))
        .isInstanceOfSatisfying(
            BlockUnreadableException.class, e -> assertThat(Storage.wasUnreachable(e)).isTrue());
  }

  @Test
  void aHolderThatLacksTheBlockIsAskedOnce() {
    Message refusal = new BlockCalls.Chunk(new byte[0], new int[0], 0, "It is gone");

    assertThatThrownBy(() -> fetch(0, refusal).next(new Frame()))
        .isInstanceOfSatisfying(
            BlockUnreadableException.class, e -> assertThat(Storage.wasUnreachable(e)).isFalse());
    assertThat(calls).hasValue(1);
  }

  private Frames fetch(int failures, Message answer) {
    Service service =
        Service.open(
                vertx.getOrCreateContext(),
                fabric,
                "blocks",
                request ->
                    calls.incrementAndGet() > failures
                        ? Future.succeededFuture(answer)
                        : Future.failedFuture("not now"))
            .await();
    List<BlockId> blocks = List.of(new BlockId(new RunId("run"), "block"));
    return new RemoteBuckets(fabric, service, service.address(), blocks, 0, 1024, false)
        .nextBlock();
  }
}
