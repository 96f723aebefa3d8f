package dev.filbert.table;

import dev.filbert.column.Columns;
import dev.filbert.flow.Downstream;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.serial.Footprint;
import dev.filbert.serial.Sequence;
import dev.filbert.storage.Block;
import dev.filbert.storage.ValueWriter;
import dev.filbert.storage.Values;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.ListIterator;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Lists that are too large to keep at hand wait here, on disk, while a small ticket stands for
 * each. They are written one after another, and read once the stash is sealed. It ends with its
 * attempt.
 */
public final class Stash {
  /** A list up to this footprint is its own ticket, since reading one from disk takes a seek. */
  static final long SMALL = 8 << 10;

  private record Place(int firstPiece, long count, long footprint) {}

  private final Workspace workspace;
  private final Block block;

  public Stash(Workspace workspace) {
    this.workspace = workspace;
    block = workspace.newSpill();
  }

  /** Starts a list that stays in memory up to this footprint. */
  public Writer begin(long limit) {
    return new Writer(limit);
  }

  /** The ticket for a list. */
  Object put(Collection<Object> values) {
    Writer writer = begin(SMALL);
    values.forEach(writer::accept);
    return writer.finish();
  }

  /** A ticket that {@link #isOnDisk}, for a list that is not empty. */
  Object putOnDisk(Collection<Object> values) {
    Writer writer = begin(0);
    values.forEach(writer::accept);
    return writer.finish();
  }

  /** Replaces each large row with a ticket for {@link #getOne}. */
  void putLarge(Columns rows) {
    for (int row = 0; rows.layout().objects > 0 && row < rows.size(); row++) {
      if (rows.footprintAt(row) > SMALL) {
        rows.set(row, putOnDisk(Collections.singletonList(rows.get(row))));
      }
    }
  }

  boolean isEmpty() {
    return block.size(0) == 0;
  }

  static boolean isOnDisk(Object ticket) {
    return ticket instanceof Place;
  }

  public void seal() {
    block.seal();
  }

  /** A ticket's list: in memory if it fits, and otherwise read from disk each time. */
  @SuppressWarnings("unchecked")
  public List<Object> get(Object ticket) {
    if (!(ticket instanceof Place place)) {
      return (List<Object>) ticket;
    }
    var values = new OnDisk(place);
    return place.footprint <= workspace.tableMemory() / 2 ? new ArrayList<>(values) : values;
  }

  Object getOne(Object ticket) {
    return ticket instanceof Place place ? new OnDisk(place).get(0) : ticket;
  }

  /** Takes the values of one list, which nothing may change later. */
  public final class Writer implements Downstream<Object> {
    private final long limit;
    private final List<Object> held = new ArrayList<>();
    private long footprint;
    private long count;
    private int firstPiece;
    private @Nullable ValueWriter writer;

    private Writer(long limit) {
      this.limit = limit;
    }

    @Override
    public void accept(Object value) {
      count++;
      if (footprint <= Math.max(limit, workspace.tableMemory())) {
        footprint += Long.BYTES + Footprint.of(value);
      }
      if (writer != null) {
        writer.write(value);
        return;
      }
      held.add(value);
      if (footprint > limit) {
        firstPiece = block.nextPiece();
        writer = new ValueWriter(workspace.spillTo(block, 0));
        held.forEach(writer::write);
        held.clear();
      }
    }

    /** The list's ticket. */
    public Object finish() {
      if (writer == null) {
        return held;
      }
      writer.flush();
      return new Place(firstPiece, count, footprint);
    }
  }

  /** A list, so that it equals the one that more memory would have given. */
  private final class OnDisk extends AbstractList<Object> implements Sequence<Object> {
    private final Place place;

    OnDisk(Place place) {
      this.place = place;
    }

    @Override
    public Iterator<Object> iterator() {
      var values = new Values<>(block.readFrom(place.firstPiece), workspace.codec());
      return new Mapped<>(
          LongStream.range(0, place.count).iterator(),
          index -> {
            workspace.checkNotKilled();
            return values.next();
          });
    }

    @Override
    public Spliterator<Object> spliterator() {
      return Spliterators.spliterator(iterator(), place.count, Spliterator.ORDERED);
    }

    @Override
    public Object get(int index) {
      Objects.checkIndex(index, size());
      Iterator<Object> values = iterator();
      for (int i = 0; i < index; i++) {
        values.next();
      }
      return values.next();
    }

    @Override
    public int size() {
      return (int) Math.min(place.count, Integer.MAX_VALUE);
    }

    /** The inherited one would read the list again for each element. */
    @Override
    public ListIterator<Object> listIterator(int index) {
      return Collections.unmodifiableList(new ArrayList<>(this)).listIterator(index);
    }

    @Override
    public long footprint() {
      return Footprint.UNKEEPABLE;
    }
  }
}
