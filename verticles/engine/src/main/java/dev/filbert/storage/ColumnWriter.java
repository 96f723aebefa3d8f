package dev.filbert.storage;

import dev.filbert.Pair;
import dev.filbert.column.Batches;
import dev.filbert.column.Columns;
import dev.filbert.column.Layout;
import dev.filbert.serial.Encoder;
import dev.filbert.serial.Footprint;
import dev.filbert.serial.Numbers;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Deals rows of columns to buckets, and encodes each bucket's as {@link ColumnFrame}s. The bytes
 * depend only on the rows' values and layouts.
 */
@SuppressWarnings("NullAway") // Any value may be null.
public final class ColumnWriter {
  private static final int MIN_FRAME_SIZE = 2 << 10;
  public static final int MAX_FRAME_SIZE = 128 << 10;

  /** What the rows of very many buckets may take, although their frames are then smaller. */
  private static final int MAX_WAITING = 16 << 20;

  private static final int BUCKET_WEIGHT = 256;

  /** What a small immutable object takes while it waits, apart from its characters or digits. */
  private static final int VALUE_WEIGHT = 16;

  private static final int DATE_SIZE = 24;

  /** One object in so many is measured, since that costs as much as encoding it. */
  private static final int MEASURED_EVERY = 16;

  /** Takes each frame, whose array is then reused. */
  @FunctionalInterface
  public interface Target {
    void accept(int bucket, byte[] frame, int length);
  }

  /** Waiting rows, one after another, so that a bucket has few arrays however wide they are. */
  private static final class Bucket {
    long[] bits = {};
    Object[] values = {};

    /** Has the objects that could not wait, where the layout has any. */
    Encoder encoder;

    int number;
    int rows;
    int capacity;
    long weight;
    long heaviest;
    long measuredHeap;
    long measuredBytes;
  }

  /** Only those that have had a row, since a shuffle may have far more. */
  private final Map<Integer, Bucket> buckets = new TreeMap<>();

  private final long maxWaiting;
  private final int frameSize;
  private final Target target;
  private final Encoder shared = new Encoder(64);
  private Layout layout = Layout.EMPTY;

  /** The node of each array of objects. */
  private Layout[] leaves = {};

  /** Which of them are encoded as they come. */
  private boolean[] atOnce = {};

  /** For each node that may be absent: its first arrays of bits and of objects, and their ends. */
  private int[][] absences = {};

  /** The numbers of a waiting row: its bits, then one that stands for each of its objects. */
  private int stride;

  private long[][] pairBits = {};
  private Object[][] pairObjects = {};
  private short[] slots = {};
  private long heapBytes;
  private long waitingWeight;

  /** The last bucket that was written to, for each ending of their numbers. */
  private Bucket[] recent = new Bucket[16];

  /** The waiting rows take about {@code memory} bytes, or else up to 2 KiB a bucket. */
  public ColumnWriter(int buckets, long memory, Target target) {
    maxWaiting = Math.max(MAX_WAITING, 2 * memory);
    this.target = target;
    frameSize = (int) Math.max(MIN_FRAME_SIZE, Math.min(MAX_FRAME_SIZE, memory / buckets));
  }

  /** Writes the pairs from {@code from} on, each to its entry of {@code to}, unless that is -1. */
  public void write(Columns keys, Columns values, int from, int count, int[] to) {
    if (layout.type != Pair.class
        || !layout.parts.get(0).equals(keys.layout())
        || !layout.parts.get(1).equals(values.layout())) {
      turnTo(Layout.record(Pair.class, List.of(keys.layout(), values.layout())));
    }
    join(keys.bits(), values.bits(), pairBits);
    join(keys.objects(), values.objects(), pairObjects);
    write(pairBits, pairObjects, from, count, to);
  }

  /** Writes all rows to one bucket. */
  public void write(Columns rows, int bucket) {
    if (!layout.equals(rows.layout())) {
      turnTo(rows.layout());
    }
    int[] to = new int[rows.size()];
    Arrays.fill(to, bucket);
    write(rows.bits(), rows.objects(), 0, to.length, to);
  }

  /** A batch may be one pair, so this avoids even a store that the collector would have to note. */
  private static void join(Object[] first, Object[] second, Object[] into) {
    for (int i = 0; i < into.length; i++) {
      Object array = i < first.length ? first[i] : second[i - first.length];
      if (into[i] != array) {
        into[i] = array;
      }
    }
  }

  private void write(long[][] bits, Object[][] objects, int from, int count, int[] to) {
    for (int i = 0; i < count; i++) {
      if (to[i] < 0) {
        continue;
      }
      Bucket bucket = recent[to[i] & (recent.length - 1)];
      if (bucket == null || bucket.number != to[i] || bucket.rows == bucket.capacity) {
        bucket = makeRoom(to[i]);
      }
      long[] waiting = bucket.bits;
      for (int b = 0, at = bucket.rows * stride; b < bits.length; b++) {
        waiting[at + b] = bits[b][from + i];
      }
      long weight = (long) Long.BYTES * stride;
      if (objects.length + absences.length > 0) {
        weight += addObjects(bucket, objects, from + i);
      }
      bucket.weight += weight;
      waitingWeight += weight;
      if (++bucket.rows == Batches.MAX_ROWS || bucket.weight >= frameSize) {
        flush(bucket, weight);
      } else if (weight > bucket.heaviest) {
        bucket.heaviest = weight;
      }
      if (waitingWeight > maxWaiting) {
        flush();
      }
    }
  }

  /** Hands on all rows that wait. */
  public void flush() {
    for (Bucket bucket : buckets.values()) {
      if (bucket.rows > 0) {
        flush(bucket, bucket.heaviest);
      }
    }
    buckets.clear();
    recent = new Bucket[16];
    waitingWeight = 0;
  }

  /** About what the rows of the frames so far take once they are decoded into columns. */
  public long heapBytes() {
    return heapBytes;
  }

  private void turnTo(Layout next) {
    flush();
    layout = next;
    List<Layout> found = new ArrayList<>();
    List<int[]> optional = new ArrayList<>();
    survey(next, 0, found, optional);
    leaves = found.toArray(new Layout[0]);
    absences = optional.toArray(new int[0][]);
    atOnce = new boolean[leaves.length];
    for (int o = 0; o < leaves.length; o++) {
      // A string beside an object that cannot wait is quickest to write, and to sort, next to it.
      // One within a record more often repeats.
      boolean isBeside = !next.isFlat && next.parts.contains(leaves[o]);
      atOnce[o] = !leaves[o].isFlat || (isBeside && leaves[o].type == String.class);
    }
    pairBits = new long[next.bits][];
    pairObjects = new Object[next.objects][];
    stride = next.bits + next.objects;
  }

  private static void survey(Layout node, int bit, List<Layout> leaves, List<int[]> absences) {
    if (node.kind == Layout.Kind.CODED) {
      throw new IllegalArgumentException("Codes mean nothing without their dictionary");
    } else if (node.kind == Layout.Kind.NULLABLE || node.kind == Layout.Kind.OPTIONAL) {
      absences.add(new int[] {bit, bit + node.bits, leaves.size(), leaves.size() + node.objects});
      bit++;
    } else if (node.parts.isEmpty() && node.objects > 0) {
      leaves.add(node);
    }
    for (Layout part : node.parts) {
      survey(part, bit, leaves, absences);
      bit += part.bits;
    }
  }

  private Bucket makeRoom(int number) {
    Bucket bucket = buckets.get(number);
    if (bucket == null) {
      bucket = new Bucket();
      bucket.number = number;
      bucket.encoder = layout.isFlat ? shared : new Encoder(64);
      buckets.put(number, bucket);
      waitingWeight += BUCKET_WEIGHT;
      recent = recent.length < 4 * buckets.size() ? new Bucket[4 * recent.length] : recent;
    }
    recent[number & (recent.length - 1)] = bucket;
    if (bucket.rows == bucket.capacity) {
      bucket.capacity = Math.max(2, 2 * bucket.capacity);
      bucket.bits = Arrays.copyOf(bucket.bits, bucket.capacity * stride);
      bucket.values = Arrays.copyOf(bucket.values, bucket.capacity * leaves.length);
    }
    return bucket;
  }

  /** Completes the bucket's next row, and returns the weight of its objects. */
  private long addObjects(Bucket bucket, Object[][] objects, int row) {
    int bit = bucket.rows * stride;
    int at = bucket.rows * objects.length;
    Object[] values = bucket.values;
    for (int o = 0; o < objects.length; o++) {
      if (!atOnce[o]) {
        values[at + o] = objects[o][row];
      }
    }
    // Beneath an absent node lies whatever an earlier row left there.
    for (int[] node : absences) {
      if (bucket.bits[bit + node[0]] == 0) {
        Arrays.fill(bucket.bits, bit + node[0], bit + node[1], 0);
        Arrays.fill(values, at + node[2], at + node[3], null);
      }
    }
    long weight = 0;
    for (int o = 0; o < objects.length; o++) {
      if (atOnce[o]) {
        bucket.bits[bit + layout.bits + o] = bucket.encoder.size();
        weight += encodeNow(bucket, objects[o][row]);
      } else {
        weight += VALUE_WEIGHT + Columns.weighFlat(values[at + o]);
      }
    }
    return weight;
  }

  /** Returns a weight that bounds the decoded frame too, where many objects take few bytes. */
  private static long encodeNow(Bucket bucket, Object value) {
    long parts = bucket.encoder.parts();
    int start = bucket.encoder.size();
    bucket.encoder.write(value);
    int length = bucket.encoder.size() - start;
    if (bucket.rows % MEASURED_EVERY == 0) {
      bucket.measuredHeap += Footprint.of(value);
      bucket.measuredBytes += length;
    }
    return Math.max(length, Long.BYTES * (bucket.encoder.parts() - parts));
  }

  private void flush(Bucket bucket, long lastWeight) {
    Encoder out = bucket.encoder;
    int rows = bucket.rows;
    if (out.size() > 0) {
      double heap = (double) out.size() * bucket.measuredHeap / bucket.measuredBytes;
      heapBytes = (long) Math.min(Footprint.UNKEEPABLE, heapBytes + heap);
    }
    heapBytes += rows * (8L * layout.bits + 4L * layout.objects);
    int[] meanings = numberObjects(bucket);
    int header = out.size();
    out.putCount(rows);
    out.putCount((int) bucket.heaviest);
    out.putCount((int) Math.min(Integer.MAX_VALUE, lastWeight));
    ColumnFrame.describe(layout, out);
    for (int o = 0; o < leaves.length; o++) {
      out.putCount(meanings[o]);
      if (meanings[o] == ColumnFrame.CODES) {
        putDictionary(bucket, o);
      }
    }
    Numbers.pack(bucket.bits, rows, stride, out);
    out.putInt(header);
    out.finish();
    target.accept(bucket.number, out.array(), out.size());
    out.reset(2 * frameSize + 256);
    bucket.values = new Object[bucket.values.length];
    bucket.rows = 0;
    waitingWeight -= bucket.weight;
    bucket.weight = bucket.heaviest = bucket.measuredHeap = bucket.measuredBytes = 0;
  }

  /**
   * Finds what the numbers of each array of objects mean. Objects that are not shared are written
   * row by row, since a sorter will read them that way.
   */
  private int[] numberObjects(Bucket bucket) {
    int[] meanings = new int[leaves.length];
    for (int o = 0; o < leaves.length; o++) {
      if (leaves[o].type == LocalDate.class) {
        meanings[o] = ColumnFrame.DATES;
        heapBytes += (long) DATE_SIZE * bucket.rows;
      } else if (!atOnce[o] && bucket.rows > 1 && findsRepeats(bucket, o)) {
        meanings[o] = ColumnFrame.CODES;
      }
    }
    for (int row = 0, at = 0; row < bucket.rows; row++) {
      for (int o = 0, cell = row * stride + layout.bits; o < leaves.length; o++, at++) {
        if (meanings[o] == ColumnFrame.DATES) {
          bucket.bits[cell + o] = ColumnFrame.numberOf((LocalDate) bucket.values[at]);
        } else if (meanings[o] == ColumnFrame.PLACES && !atOnce[o]) {
          bucket.bits[cell + o] = bucket.encoder.size();
          putValue(bucket.values[at], bucket.encoder);
        }
      }
    }
    return meanings;
  }

  /** Writes the value of each row that has a new code. */
  private void putDictionary(Bucket bucket, int array) {
    long size = 0;
    for (int row = 0; row < bucket.rows; row++) {
      size = Math.max(size, bucket.bits[row * stride + layout.bits + array] + 1);
    }
    bucket.encoder.putCount((int) size);
    for (int row = 0, code = 0; code < size; row++) {
      if (bucket.bits[row * stride + layout.bits + array] == code) {
        putValue(bucket.values[row * leaves.length + array], bucket.encoder);
        code++;
      }
    }
  }

  private void putValue(Object value, Encoder out) {
    out.write(value);
    heapBytes += Footprint.of(value);
  }

  /** Numbers an array's values in the order that they first come. It gives up if few repeat. */
  private boolean findsRepeats(Bucket bucket, int column) {
    Object[] values = bucket.values;
    int rows = bucket.rows;
    int cell = layout.bits + column;
    int mask = 4 * Integer.highestOneBit(rows) - 1;
    if (slots.length <= mask) {
      slots = new short[mask + 1];
    }
    Arrays.fill(slots, 0, mask + 1, (short) -1);
    for (int i = 0, distinct = 0; i < rows; i++) {
      Object value = values[column + i * leaves.length];
      int slot = value == null ? 0 : ((value.hashCode() * 0x9E3779B9) >>> 16) & mask;
      for (; slots[slot] >= 0; slot = (slot + 1) & mask) {
        Object earlier = values[column + slots[slot] * leaves.length];
        if (earlier == value || (value != null && value.equals(earlier))) {
          break;
        }
      }
      if (slots[slot] < 0) {
        if (++distinct > Math.min(rows - 1, 12 + 3 * i / 4)) {
          return false;
        }
        slots[slot] = (short) i;
        bucket.bits[cell + i * stride] = distinct - 1L;
      } else {
        bucket.bits[cell + i * stride] = bucket.bits[cell + slots[slot] * stride];
      }
    }
    return true;
  }
}
