package dev.filbert.transport;

import java.util.List;

/** What schedulers and their clients say to choose a leader, and to keep sessions with it. */
sealed interface Signal extends Message {
  /** The topic of the election. */
  String ELECTION = "election";

  /** Asks candidates for their {@link Standing}. */
  record Query(long highestTerm) implements Signal {}

  /**
   * A candidate is alive.
   *
   * @param term under which it leads, or 0 if it stands by
   * @param since orders the candidates of one node
   */
  record Standing(long term, long highestTerm, long since) implements Signal {}

  record Withdrawn() implements Signal {}

  /** Asks the leader for a session. A client's {@code request} rises with each that it has had. */
  record Open(long term, long request) implements Signal {}

  /** The leader numbers sessions, so a repeated {@link Open} cannot revive one that has ended. */
  record Accepted(long term, long request, long session) implements Signal {}

  /** Belongs to a session. */
  sealed interface Traffic extends Signal {
    long session();
  }

  /** One turn's messages, within a node. */
  record Batch(long session, List<Message> messages) implements Traffic {}

  /** A frame, between nodes. */
  record Data(long session, Link.Frame frame) implements Traffic {}

  /** The session is over, or was never known: the client must start again. */
  record Ended(long session, String reason) implements Signal {}

  /** The last message in a client's stream. */
  record Goodbye() implements Signal {}
}
