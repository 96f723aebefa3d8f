package dev.filbert.transport;

import dev.filbert.id.Address;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;

/**
 * One scheduler's part in choosing the leader: the candidate on the oldest member. Candidates know
 * each other only from their announcements, so two may lead for a while; clients then follow the
 * higher term, and a leader that hears of a higher term than its own starts a new one.
 */
final class Election {
  /** A term is a time in milliseconds above this many random bits. */
  private static final int RANDOM_BITS = 20;

  /** How long a newcomer listens for older candidates before it may lead. */
  private static final int LISTENING_TICKS = 2 * Link.TICKS_PER_BEAT;

  private record Rival(Address address, long since, long lastHeard) {}

  private final Mailbox mailbox;
  private final Members members;
  private final long timeoutTicks;
  private final LongConsumer termChanged;
  private final long since = System.nanoTime();
  private final Map<String, Rival> rivals = new HashMap<>();
  private long ticks;
  private long listeningUntil = LISTENING_TICKS;
  private long term;
  private long highestTerm;

  /** Calls {@code termChanged} with each term that it wins, and with 0 when that ends. */
  Election(Mailbox mailbox, Members members, Heartbeats heartbeats, LongConsumer termChanged) {
    this.mailbox = mailbox;
    this.members = members;
    this.timeoutTicks = heartbeats.timeoutTicks();
    this.termChanged = termChanged;
  }

  /** The term under which this candidate leads, or 0. */
  long term() {
    return term;
  }

  void start() {
    mailbox.follow(Signal.ELECTION);
    mailbox.publish(Signal.ELECTION, new Signal.Query(highestTerm));
    decide();
    announce();
  }

  void receive(Address from, Message message) {
    if (from.name().equals(mailbox.address().name()) || !members.contains(from.node())) {
      return;
    }
    if (message instanceof Signal.Standing standing) {
      rivals.put(from.name(), new Rival(from, standing.since(), ticks));
      highestTerm = Math.max(highestTerm, standing.highestTerm());
    } else if (message instanceof Signal.Withdrawn) {
      rivals.remove(from.name());
    } else if (message instanceof Signal.Query query) {
      highestTerm = Math.max(highestTerm, query.highestTerm());
    }
    decide();
    if (message instanceof Signal.Query) {
      mailbox.send(from, standing());
    }
  }

  void tick() {
    ticks++;
    decide();
    if (ticks % Link.TICKS_PER_BEAT == 0) {
      announce();
    }
  }

  /** Leads or stands by, as the candidates and members now are. */
  void decide() {
    rivals
        .values()
        .removeIf(r -> ticks - r.lastHeard > timeoutTicks || !members.contains(r.address.node()));
    boolean merging = members.isMerging();
    if (merging) {
      listeningUntil = ticks + LISTENING_TICKS;
    }
    boolean first = !merging && isFirstCandidate();
    if (term != 0 && (!first || highestTerm > term)) {
      enter(0);
    }
    boolean oldest = members.nodes().iterator().next().equals(members.self());
    if (term == 0 && first && (oldest || ticks >= listeningUntil)) {
      long time = Math.max(System.currentTimeMillis(), (highestTerm >>> RANDOM_BITS) + 1);
      highestTerm = (time << RANDOM_BITS) | ThreadLocalRandom.current().nextInt(1 << RANDOM_BITS);
      enter(highestTerm);
    }
  }

  void withdraw() {
    term = 0;
    mailbox.publish(Signal.ELECTION, new Signal.Withdrawn());
  }

  private boolean isFirstCandidate() {
    for (String node : members.nodes()) {
      boolean own = node.equals(members.self());
      for (Rival rival : rivals.values()) {
        if (rival.address.node().equals(node) && (!own || rival.since - since < 0)) {
          return false;
        }
      }
      if (own) {
        break;
      }
    }
    return true;
  }

  private void enter(long newTerm) {
    term = newTerm;
    termChanged.accept(newTerm);
    announce();
  }

  private void announce() {
    mailbox.publish(Signal.ELECTION, standing());
  }

  private Signal.Standing standing() {
    return new Signal.Standing(term, highestTerm, since);
  }
}
