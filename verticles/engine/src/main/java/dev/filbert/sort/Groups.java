package dev.filbert.sort;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import dev.filbert.column.Batches;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.ColumnFlow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.spi.Grouper;
import dev.filbert.storage.Block;
import dev.filbert.storage.ColumnReader;
import dev.filbert.storage.ColumnWriter;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hands on records key by key. Those of the first key pass straight through, the next few keys each
 * wait in a bucket of a spill, and only those beyond are sorted.
 */
public final class Groups {
  /** The number of keys that have a bucket, and so the bucket of all others. */
  private static final int REST = 64;

  private final Block spill;
  private final ColumnWriter writer;
  private final Map<String, Integer> buckets = new LinkedHashMap<>();
  private final PairBatch waiting = new PairBatch(Use.WHOLE);
  private final int[] targets = new int[Batches.MAX_ROWS];

  private Groups(Workspace workspace) {
    spill = workspace.newSpill();
    writer = workspace.spillColumnsTo(spill, REST + 1, workspace.tableMemory() / 2);
  }

  /** As {@link Grouper#forEachGroup}. */
  public static <T> void forEach(
      Iterator<T> records,
      Function<? super T, String> keyOf,
      Grouper.Handler<T> handler,
      Workspace workspace)
      throws Exception {
    var later = new Groups(workspace);
    Iterator<Pair<String, T>> keyed = new Mapped<>(records, row -> Pair.of(keyOf.apply(row), row));
    new Stretches<>(keyed, later::add).handTo(handler);
    later.deal();
    later.writer.flush();
    Block spill = later.spill.seal();
    for (var bucket : later.buckets.entrySet()) {
      var pairs = new ColumnReader(spill.read(bucket.getValue()), workspace.codec());
      var rows = ColumnFlow.<T>ofRows(new Mapped<>(pairs, some -> some.part(1)), false, workspace);
      handler.accept(bucket.getKey(), rows.iterator());
    }
    if (spill.size(REST) > 0) {
      var sorted = ExternalSort.unpacked(spill.read(REST), new SortOrder(null, true), workspace);
      var pairs = ColumnFlow.<Pair<String, T>>ofRows(sorted, false, workspace);
      new Stretches<>(pairs.iterator(), null).handTo(handler);
    }
    spill.free();
  }

  private void add(String key, Object record) {
    if (buckets.size() < REST) {
      buckets.putIfAbsent(key, buckets.size());
    }
    targets[waiting.size()] = buckets.getOrDefault(key, REST);
    waiting.keys().add(key);
    waiting.values().add(record);
    if (waiting.isFull()) {
      deal();
    }
  }

  private void deal() {
    if (waiting.size() > 0) {
      writer.write(waiting.keys(), waiting.values(), 0, waiting.size(), targets);
      waiting.clear();
    }
  }

  /** The records of one key. Another key ends them, unless its record can be put aside. */
  private static final class Stretches<T> implements Iterator<T> {
    private final Iterator<Pair<String, T>> pairs;
    private final @Nullable BiConsumer<String, Object> aside;
    private @Nullable Pair<String, T> ahead;
    private String key = "";

    Stretches(Iterator<Pair<String, T>> pairs, @Nullable BiConsumer<String, Object> aside) {
      this.pairs = pairs;
      this.aside = aside;
    }

    void handTo(Grouper.Handler<T> handler) throws Exception {
      ahead = pairs.hasNext() ? pairs.next() : null;
      while (ahead != null) {
        key = ahead.key();
        handler.accept(key, this);
        forEachRemaining(unread -> {});
      }
    }

    @Override
    public boolean hasNext() {
      while (ahead == null && pairs.hasNext()) {
        Pair<String, T> pair = pairs.next();
        if (aside == null || pair.key().equals(key)) {
          ahead = pair;
        } else {
          aside.accept(pair.key(), pair.value());
        }
      }
      return ahead != null && ahead.key().equals(key);
    }

    @Override
    public T next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      T record = requireNonNull(ahead).value();
      ahead = null;
      return record;
    }
  }
}
