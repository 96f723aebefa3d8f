package dev.filbert.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.transport.Link.Frame;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class LinkTest {
  /** One end, and the frames that are on their way to it. */
  private static final class End {
    final Link link = new Link();
    final List<Frame> inbound = new ArrayList<>();
    final List<Note> received = new ArrayList<>();
    int sent;

    void take(Frame frame) {
      link.receive(frame).forEach(message -> received.add((Note) message));
    }
  }

  @Property(tries = 150, seed = "1")
  void messagesArriveOnceAndInOrderWhateverTheNetworkDoes(@ForAll long seed) {
    Random random = new Random(seed);
    List<End> ends = List.of(new End(), new End());
    for (int step = 0; step < 400; step++) {
      int side = random.nextInt(2);
      End end = ends.get(side);
      switch (random.nextInt(6)) {
        case 0 -> {
          int size = random.nextInt(20) == 0 ? random.nextInt(200_000) : random.nextInt(50);
          end.link.send(Note.filled(end.sent++, size));
        }
        case 1 -> end.link.tick();
        default -> {
          if (!end.inbound.isEmpty()) {
            Frame frame = end.inbound.remove(random.nextInt(end.inbound.size()));
            int copies = random.nextInt(3);
            Collections.nCopies(copies, frame).forEach(end::take);
          }
        }
      }
      ends.get(1 - side).inbound.addAll(end.link.poll());
    }
    for (int tick = 0; tick < 40; tick++) {
      exchange(ends.get(0), ends.get(1));
      exchange(ends.get(1), ends.get(0));
    }
    for (int side = 0; side < 2; side++) {
      assertThat(ends.get(side).received)
          .allMatch(Note::isIntact)
          .extracting(Note::number)
          .isEqualTo(IntStream.range(0, ends.get(1 - side).sent).boxed().toList());
    }
  }

  @Test
  void aLargeMessageGoesInCappedFramesOneWindowAtATime() {
    End sender = new End();
    End receiver = new End();
    sender.link.send(Note.filled(7, 5 * Link.WINDOW_BYTES));

    for (int round = 0; round < 6; round++) {
      List<Frame> frames = sender.link.poll();
      assertThat(frames).allMatch(frame -> frame.bytes().length <= Link.FRAME_BYTES);
      assertThat(frames.stream().mapToInt(frame -> frame.bytes().length).sum())
          .isLessThan(Link.WINDOW_BYTES + Link.FRAME_BYTES);
      assertThat(sender.link.poll()).isEmpty();
      frames.forEach(receiver::take);
      receiver.link.poll().forEach(sender::take);
    }

    assertThat(receiver.received).singleElement().matches(Note::isIntact);
  }

  @Test
  void aHealthyLinkRepeatsNothingAndAnIdleOneStillBeats() {
    End a = new End();
    End b = new End();
    a.link.send(Note.of(1));
    a.link.send(Note.of(2));
    List<Frame> fromA = new ArrayList<>();

    for (int tick = 0; tick < 40; tick++) {
      fromA.addAll(exchange(a, b));
      exchange(b, a);
      assertThat(b.link.silentTicks()).isLessThanOrEqualTo(Link.TICKS_PER_BEAT);
    }

    assertThat(fromA).filteredOn(frame -> frame.bytes().length > 0).hasSize(1);
    assertThat(fromA).hasSize(40 / Link.TICKS_PER_BEAT);
  }

  @Test
  void aSlowNetworkIsSentNothingTwice() {
    List<End> ends = List.of(new End(), new End());
    int pieces = 0;
    for (int tick = 0; tick < 2000; tick++) {
      for (int side = 0; side < 2; side++) {
        End end = ends.get(side);
        if (tick < 20) {
          end.link.send(Note.of(tick));
        }
        if (tick % 30 == 29) {
          end.take(end.inbound.remove(0));
        }
        end.link.tick();
        List<Frame> frames = end.link.poll();
        pieces += (int) frames.stream().filter(frame -> frame.bytes().length > 0).count();
        ends.get(1 - side).inbound.addAll(frames);
      }
    }

    assertThat(ends).allSatisfy(end -> assertThat(end.received).hasSize(20));
    assertThat(pieces).isEqualTo(40);
  }

  private static List<Frame> exchange(End from, End to) {
    from.link.tick();
    List<Frame> frames = from.link.poll();
    frames.forEach(to::take);
    return frames;
  }
}
