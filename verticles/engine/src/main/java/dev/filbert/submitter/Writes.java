package dev.filbert.submitter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.Sink;
import dev.filbert.WriteId;
import dev.filbert.code.CodeDigest;
import dev.filbert.plan.Handle;
import dev.filbert.serial.Canonical;
import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Names a resumable run's writes, by their destination and their number there. */
final class Writes {
  record Ticket(Destination destination, int number) {}

  private final Resumption resumption;
  private final Map<String, Destination> destinations = new ConcurrentHashMap<>();

  Writes(Resumption resumption) {
    this.resumption = resumption;
  }

  /** For the thread that calls {@code write}, so that numbers follow the order of the calls. */
  Ticket next(Sink<?> sink) {
    String name = sink instanceof Sink.Resumable<?> known ? known.destination() : describe(sink);
    Destination destination = destinations.computeIfAbsent(name, Destination::new);
    return new Ticket(destination, destination.calls.getAndIncrement());
  }

  /** Whatever says where it writes is among its fields or captures. */
  private static String describe(Sink<?> sink) {
    String hash = Canonical.hashWith(part -> part instanceof Handle ? "" : part, sink);
    return "a sink of %s (%s)"
        .formatted(sink.getClass().getNestHost().getName(), hash.substring(0, 16));
  }

  /** Its monitor guards the set, and is held only by threads that may block. */
  final class Destination {
    final String name;

    /** The numbers that this try's writes have. */
    final BitSet taken = new BitSet();

    private final AtomicInteger calls = new AtomicInteger();

    private Destination(String name) {
      this.name = name;
    }

    WriteId idOf(int number) {
      return new WriteId(hashWith(number), resumption.memory.tryNumber());
    }

    /** The number that a write with this recipe had last, or -1. */
    int numberOf(String recipe) {
      byte[] noted = resumption.memory.recall("write-number-v1/" + hashWith(recipe));
      return noted == null ? -1 : Integer.parseInt(new String(noted, UTF_8));
    }

    void noteNumber(String recipe, int number) {
      resumption.memory.note(
          "write-number-v1/" + hashWith(recipe), Integer.toString(number).getBytes(UTF_8));
    }

    private String hashWith(Object part) {
      String text = resumption.run.id().lasting() + "\0" + name + "\0" + part;
      return CodeDigest.sha256(text.getBytes(UTF_8)).substring(0, 32);
    }
  }
}
