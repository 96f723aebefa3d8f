package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.Epoch;
import dev.filbert.id.StageId;
import dev.filbert.shuffle.MapStatus;
import dev.filbert.transport.Message;
import java.util.List;

/** What the scheduler wants done. */
sealed interface Effect {
  record Send(Address peer, Message message) implements Effect {}

  /** Ends a session, so that the peer registers again. */
  record Disconnect(Address peer) implements Effect {}

  /** Writes a tracker entry. */
  record Publish(StageId shuffle, Epoch epoch, List<MapStatus> statuses) implements Effect {}

  record Unpublish(StageId shuffle, Epoch epoch) implements Effect {}

  /** Deletes what a lost peer left in the block store. */
  record SweepChunks(Address writer) implements Effect {}

  record Warn(String text) implements Effect {}
}
