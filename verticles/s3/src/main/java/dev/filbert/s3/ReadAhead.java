package dev.filbert.s3;

import dev.filbert.io.fs.Entry;
import dev.filbert.io.fs.Ranges;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the expected ranges of an object in blocks, several at once, in the order of their use.
 * It runs {@link #WINDOW_BYTES} ahead, and also holds the blocks that are partly read.
 */
final class ReadAhead implements Ranges {
  static final int WINDOW_BYTES = 16 << 20;
  private static final int MAX_BLOCK_BYTES = 2 << 20;
  private static final int MIN_BLOCK_BYTES = 256 << 10;
  private static final int MAX_BLOCKS = 16;

  /** Fewer bytes than this cost less than another request. */
  private static final int GAP_BYTES = 32 << 10;

  private static final class Block {
    final long start;
    final int round;

    /** How far into its range it begins, from 0 to 1. */
    final double due;

    long end;
    long unread;
    @Nullable Future<byte[]> bytes;

    Block(long start, int round, double due) {
      this.start = start;
      this.round = round;
      this.due = due;
    }
  }

  private final Entry file;
  private final NavigableMap<Long, Block> byStart = new TreeMap<>();
  private final Queue<Block> waiting = new ArrayDeque<>();
  private final List<Block> ahead = new ArrayList<>();
  private Iterator<List<Range>> rounds = Collections.emptyIterator();
  private int plannedRounds;
  private int round;

  /** The end of the object, where a footer lies. */
  private byte[] tail = {};

  ReadAhead(Entry file) {
    this.file = file;
  }

  @Override
  public void expect(Iterator<List<Range>> rounds) {
    this.rounds = rounds;
  }

  @Override
  public void read(long position, byte[] into, int offset, int length) throws IOException {
    long end = position + length;
    if (end == file.size && tail.length == 0) {
      tail = fetch(Math.max(0, end - GAP_BYTES), end);
    }
    for (long at = position; at < end; ) {
      at += readSome(at, into, offset + (int) (at - position), (int) (end - at));
    }
  }

  private int readSome(long position, byte[] into, int offset, int most) throws IOException {
    long tailStart = file.size - tail.length;
    if (position >= tailStart) {
      return copy(tail, position - tailStart, into, offset, most);
    }
    fetchAhead();
    Block block = blockAt(position);
    if (block == null && waiting.isEmpty() && rounds.hasNext()) {
      plan(rounds.next());
      block = blockAt(position);
    }
    if (block == null) {
      return copy(fetch(position, Math.min(position + most, tailStart)), 0, into, offset, most);
    } else if (block.round > round) {
      // What is left of earlier rounds will never be read.
      round = block.round;
      byStart.values().stream().filter(it -> it.round < round).toList().forEach(this::drop);
    }
    byte[] bytes = Transfers.await(block.bytes == null ? begin(block) : block.bytes);
    ahead.remove(block);
    int count = copy(bytes, position - block.start, into, offset, most);
    block.unread -= count;
    if (block.unread <= 0) {
      drop(block);
    }
    return count;
  }

  private @Nullable Block blockAt(long position) {
    Map.Entry<Long, Block> before = byStart.floorEntry(position);
    return before != null && position < before.getValue().end ? before.getValue() : null;
  }

  private void fetchAhead() {
    while (ahead.size() < MAX_BLOCKS
        && ahead.stream().mapToLong(it -> it.end - it.start).sum() + MAX_BLOCK_BYTES
            <= WINDOW_BYTES) {
      if (!waiting.isEmpty()) {
        var unused = begin(waiting.element());
      } else if (rounds.hasNext()) {
        plan(rounds.next());
      } else {
        return;
      }
    }
  }

  /** Cuts large ranges into blocks, and joins small ones that lie close. */
  private void plan(List<Range> ranges) {
    int share = WINDOW_BYTES / Math.max(1, ranges.size());
    int size = Math.max(MIN_BLOCK_BYTES, Math.min(share, MAX_BLOCK_BYTES));
    List<Block> blocks = new ArrayList<>();
    Block last = null;
    for (Range range : ranges.stream().sorted(Comparator.comparingLong(Range::start)).toList()) {
      // A damaged footer may name ranges that overlap, or lie outside the object.
      long start = Math.max(range.start(), last == null ? 0 : last.end);
      long end = Math.min(range.end(), file.size - tail.length);
      for (long at = start; at < end; at += size) {
        long until = Math.min(at + size, end);
        if (last == null || at - last.end > GAP_BYTES || until - last.start > size) {
          last = new Block(at, plannedRounds, (double) (at - start) / (end - start));
          blocks.add(last);
        }
        last.end = until;
        last.unread += until - at;
      }
    }
    plannedRounds++;
    blocks.sort(Comparator.comparingDouble(it -> it.due));
    for (Block block : blocks) {
      if (byStart.putIfAbsent(block.start, block) == null) {
        waiting.add(block);
      }
    }
  }

  private Future<byte[]> begin(Block block) {
    waiting.remove(block);
    ahead.add(block);
    block.bytes = Transfers.start(() -> fetch(block.start, block.end));
    return block.bytes;
  }

  private void drop(Block block) {
    byStart.remove(block.start);
    if (block.bytes == null) {
      waiting.remove(block);
    } else {
      ahead.remove(block);
      block.bytes.cancel(true);
    }
  }

  private byte[] fetch(long start, long end) throws IOException {
    byte[] bytes = new byte[(int) (end - start)];
    try (var in = new Download(file, start, end)) {
      in.readNBytes(bytes, 0, bytes.length);
    }
    return bytes;
  }

  private static int copy(byte[] from, long start, byte[] into, int offset, int most)
      throws IOException {
    if (start >= from.length) {
      throw new IOException("A read goes past the end of the object");
    }
    int count = (int) Math.min(most, from.length - start);
    System.arraycopy(from, (int) start, into, offset, count);
    return count;
  }

  @Override
  public void close() {
    List.copyOf(byStart.values()).forEach(this::drop);
  }
}
