package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.Epoch;
import dev.filbert.id.StageId;
import dev.filbert.transport.Message;
import org.jspecify.annotations.Nullable;

/** What happens to the scheduler. */
sealed interface Event {
  record Received(Address peer, Message message) implements Event {}

  /** A peer's session is over. */
  record PeerLost(Address peer, String reason) implements Event {}

  /** Answers an {@link Effect.Publish}: the tracker has the entry, unless there is a failure. */
  record Published(StageId shuffle, Epoch epoch, @Nullable String failure) implements Event {}

  /** Time has passed. It is due every {@link Scheduler#TICK} while the scheduler is busy. */
  record Tick() implements Event {}
}
