package dev.filbert.transport;

import dev.filbert.serial.Codec;
import dev.filbert.serial.Decoder;
import dev.filbert.serial.Encoder;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One end of a stream of messages that arrive once and in order, over a network that may lose,
 * repeat, delay and reorder frames. It has no clock, thread or bus: after {@link #send}, {@link
 * #receive} or {@link #tick}, transmit what {@link #poll} returns.
 */
public final class Link {
  /** An idle link sends one frame in this many ticks. */
  public static final int TICKS_PER_BEAT = 4;

  static final int FRAME_BYTES = 60 << 10;
  static final int WINDOW_BYTES = 4 << 20;

  /** Counted against the window for each frame, so that the window bounds their number too. */
  private static final int FRAME_OVERHEAD = 256;

  private static final int MAX_TICKS_BETWEEN_RESENDS = 16;
  private static final byte[] EMPTY = new byte[0];

  /**
   * A piece of the stream or, with no bytes, only a sign of life.
   *
   * @param sequence its number or, in a sign of life, that of the latest piece that was transmitted
   * @param ack the sequence number that the sender expects next
   * @param gap whether the sender knows that this one has been overtaken
   * @param last whether this piece completes a batch of messages
   */
  public record Frame(long sequence, long ack, boolean gap, boolean last, byte[] bytes) {
    private int weight() {
      return bytes.length + FRAME_OVERHEAD;
    }
  }

  private final Encoder batch = new Encoder(1024);
  private final Deque<Frame> waiting = new ArrayDeque<>();
  private final Deque<Frame> unacknowledged = new ArrayDeque<>();
  private long nextSequence;
  private long waitingBytes;
  private long unacknowledgedBytes;
  private int stalledTicks;
  private int idleTicks;
  private long latestSent = -1;
  private boolean peerHasGap;
  private boolean resendDue;

  private final Map<Long, Frame> early = new HashMap<>();
  private final List<byte[]> pieces = new ArrayList<>();
  private long expected;
  private long latestSeen = -1;
  private long bytesToAcknowledge;
  private boolean ackDue;
  private long silentTicks;

  public void send(Message message) {
    batch.write(message);
    if (batch.size() >= FRAME_BYTES) {
      cutBatch();
    }
  }

  /** The frames to transmit now. */
  public List<Frame> poll() {
    cutBatch();
    List<Frame> frames = new ArrayList<>();
    // A slow network has lost nothing, and repeats would only slow it further.
    if (resendDue && peerHasGap) {
      resendDue = false;
      peerHasGap = false;
      unacknowledged.forEach(frame -> frames.add(withAck(frame)));
    }
    while (!waiting.isEmpty() && unacknowledgedBytes < WINDOW_BYTES) {
      Frame frame = waiting.remove();
      waitingBytes -= frame.weight();
      unacknowledgedBytes += frame.weight();
      unacknowledged.add(frame);
      latestSent = frame.sequence;
      frames.add(withAck(frame));
    }
    if (frames.isEmpty() && ackDue) {
      frames.add(withAck(new Frame(latestSent, 0, false, false, EMPTY)));
    }
    if (!frames.isEmpty()) {
      bytesToAcknowledge = 0;
      idleTicks = 0;
    }
    ackDue = false;
    return frames;
  }

  /** The messages that this frame makes ready. */
  public List<Message> receive(Frame frame) {
    silentTicks = 0;
    while (!unacknowledged.isEmpty() && unacknowledged.element().sequence < frame.ack) {
      unacknowledgedBytes -= unacknowledged.remove().weight();
      stalledTicks = 0;
      resendDue = false;
    }
    peerHasGap = frame.gap;
    latestSeen = Math.max(latestSeen, frame.sequence);
    List<Message> messages = new ArrayList<>();
    if (frame.bytes.length > 0) {
      bytesToAcknowledge += frame.weight();
      ackDue |= bytesToAcknowledge >= WINDOW_BYTES / 4;
      if (frame.sequence >= expected) {
        early.put(frame.sequence, frame);
      }
      for (Frame next = early.remove(expected); next != null; next = early.remove(expected)) {
        expected++;
        pieces.add(next.bytes);
        if (next.last) {
          decodeBatch(messages);
        }
      }
    }
    return messages;
  }

  /** Lets a quarter of a heartbeat interval pass. */
  public void tick() {
    silentTicks++;
    ackDue |= ++idleTicks >= TICKS_PER_BEAT || bytesToAcknowledge > 0 || hasGap();
    if (!unacknowledged.isEmpty()) {
      // The peer acknowledges on its own next tick. After that, wait twice as long each time.
      int overdue = ++stalledTicks - 1;
      if (overdue > 1
          && (Integer.bitCount(overdue) == 1 || overdue % MAX_TICKS_BETWEEN_RESENDS == 0)) {
        resendDue = true;
        // Shows the peer what it should have by now.
        ackDue = true;
      }
    }
  }

  /** How many ticks have passed since a frame last arrived. */
  public long silentTicks() {
    return silentTicks;
  }

  /** The bytes that wait for room in the window. */
  long backlog() {
    return waitingBytes;
  }

  private Frame withAck(Frame frame) {
    return new Frame(frame.sequence, expected, hasGap(), frame.last, frame.bytes);
  }

  private boolean hasGap() {
    return latestSeen >= expected;
  }

  private void cutBatch() {
    if (batch.size() == 0) {
      return;
    }
    batch.finish();
    for (int from = 0, to; from < batch.size(); from = to) {
      to = from + Math.min(FRAME_BYTES, batch.size() - from);
      byte[] piece = Arrays.copyOfRange(batch.array(), from, to);
      Frame frame = new Frame(nextSequence++, 0, false, to == batch.size(), piece);
      waiting.add(frame);
      waitingBytes += frame.weight();
    }
    batch.reset(FRAME_BYTES);
  }

  private void decodeBatch(List<Message> messages) {
    byte[] whole = pieces.get(0);
    if (pieces.size() > 1) {
      ByteBuffer joined = ByteBuffer.allocate(pieces.stream().mapToInt(p -> p.length).sum());
      pieces.forEach(joined::put);
      whole = joined.array();
    }
    pieces.clear();
    Decoder decoder = new Decoder(Codec.ENGINE).open(whole, whole.length);
    while (decoder.hasNext()) {
      messages.add(decoder.read());
    }
  }
}
