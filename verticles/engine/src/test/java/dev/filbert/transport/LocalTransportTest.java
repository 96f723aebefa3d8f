package dev.filbert.transport;

import static dev.filbert.transport.Peers.eventually;
import static dev.filbert.transport.Peers.newContext;
import static dev.filbert.transport.Peers.on;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.filbert.config.Settings;
import dev.filbert.transport.Peers.Client;
import dev.filbert.transport.Peers.Leader;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LocalTransportTest {
  private final Settings settings = Settings.of(new JsonObject());
  private final Vertx vertx = Vertx.vertx();
  private final Fabric fabric = new LocalFabric(vertx);

  @AfterEach
  void closeVertx() {
    vertx.close().await();
  }

  @Test
  void aClientThatCameFirstConnectsAndItsMessagesPassByReference() {
    Client client = new Client(vertx, fabric, settings);
    Leader leader = new Leader(vertx, fabric, settings);
    eventually(() -> client.sessions.get() == 1);

    Note note = Note.of(1);
    client.send(note);

    eventually(() -> !client.received.isEmpty());
    assertThat(client.received).singleElement().isSameAs(note);
    assertThat(leader.term).isPositive();
  }

  @Test
  void twoLocalFabricsOnOneVertxNeverMeet() {
    Fabric other = new LocalFabric(vertx);
    Leader first = new Leader(vertx, fabric, settings);
    Leader second = new Leader(vertx, other, settings);

    new Client(vertx, other, settings).reach(second);

    assertThat(first.received).isEmpty();
    new Client(vertx, fabric, settings).reach(first);
  }

  @Test
  void aDisconnectedClientStartsAgainAndIsNotReportedLost() {
    Leader leader = new Leader(vertx, fabric, settings);
    Client client = new Client(vertx, fabric, settings);
    client.reach(leader);

    leader.context.runOnContext(turn -> leader.endpoint.disconnect(leader.lastPeer));

    eventually(() -> client.sessions.get() == 2);
    client.reach(leader);
    assertThat(client.disconnections).hasSize(1);
    assertThat(leader.losses).isEmpty();
  }

  @Test
  void callsFailWithTheHandlersMessageOrWhenEitherSideCloses() {
    Context context = newContext(vertx);
    Service caller = Service.open(context, fabric, "caller", Future::succeededFuture).await();
    Function<Message, Future<Message>> handler =
        request -> {
          if (((Note) request).number() == 1) {
            throw new IllegalStateException("no such block");
          }
          return Promise.<Message>promise().future();
        };
    Service callee = Service.open(context, fabric, "callee", handler).await();

    assertThatThrownBy(() -> caller.call(callee.address(), Note.of(1)).await())
        .hasMessage("no such block");
    Future<Message> unanswered = callee.call(callee.address(), Note.of(2));
    on(context, callee::close);
    assertThatThrownBy(unanswered::await).hasMessageContaining("the caller has stopped");
    assertThatThrownBy(() -> caller.call(callee.address(), Note.of(2)).await())
        .hasMessageContaining("it has stopped");
  }
}
