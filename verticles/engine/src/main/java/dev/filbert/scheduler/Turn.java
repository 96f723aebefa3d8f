package dev.filbert.scheduler;

import dev.filbert.id.Address;
import dev.filbert.id.AttemptId;
import dev.filbert.id.Epoch;
import dev.filbert.id.StageId;
import dev.filbert.shuffle.MapStatus;
import dev.filbert.transport.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** An event in, effects out. A term is a series of turns, whose ids never repeat. */
final class Turn {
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

  private final long term;
  private long attempts;
  private long epochs;
  private long number;
  private long now;
  private List<Effect> effects = new ArrayList<>();

  Turn(long term) {
    this.term = term;
  }

  /** Starts a turn, and returns the list that gathers its effects. */
  List<Effect> begin(long nanos) {
    number++;
    now = nanos;
    effects = new ArrayList<>();
    return effects;
  }

  /** Orders events, of which several may come at one time. */
  long number() {
    return number;
  }

  long now() {
    return now;
  }

  boolean hasPassed(Duration duration, long since) {
    return now - since >= duration.toNanos();
  }

  AttemptId nextAttempt() {
    return new AttemptId(term, attempts++);
  }

  Epoch nextEpoch() {
    return new Epoch(term, epochs++);
  }

  void add(Effect effect) {
    effects.add(effect);
  }

  void send(Address peer, Message message) {
    add(new Effect.Send(peer, message));
  }

  void warn(String line) {
    warn(List.of(line));
  }

  /** Logs a line, and others indented below it. Users' text cannot add one, or steer a terminal. */
  void warn(List<String> lines) {
    StringJoiner text = new StringJoiner("\n    ");
    for (String line : lines) {
      text.add(line.replaceAll("\\p{Cc}", " "));
    }
    add(new Effect.Warn(text.toString()));
  }
}
