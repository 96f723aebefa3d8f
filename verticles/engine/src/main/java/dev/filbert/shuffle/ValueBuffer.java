package dev.filbert.shuffle;

import static java.util.Objects.requireNonNull;

import dev.filbert.flow.Downstream;
import dev.filbert.flow.Workspace;
import dev.filbert.serial.Footprint;
import dev.filbert.serial.Sequence;
import dev.filbert.storage.Block;
import dev.filbert.storage.ValueWriter;
import dev.filbert.storage.Values;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Values to go through several times, in memory while they fit and on disk otherwise. */
public final class ValueBuffer implements Downstream<Object> {
  private final Workspace workspace;
  private final long limit;
  private final List<Object> held = new ArrayList<>();
  private long heldBytes;
  private long count;
  private @Nullable Block spill;
  private @Nullable ValueWriter writer;

  public ValueBuffer(Workspace workspace, long limit) {
    this.workspace = workspace;
    this.limit = limit;
  }

  @Override
  public void accept(Object value) {
    count++;
    if (writer != null) {
      writer.write(value);
      return;
    }
    held.add(value);
    heldBytes += Long.BYTES + Footprint.of(value, workspace.codec());
    if (heldBytes > limit) {
      spill = workspace.newSpill(1);
      writer = new ValueWriter(workspace.codec(), workspace.spillTo(spill, 0));
      held.forEach(writer::write);
      held.clear();
    }
  }

  /** The values. If they are on disk, they last as long as the attempt. */
  public Collection<Object> finish() {
    if (spill == null) {
      return held;
    }
    requireNonNull(writer).flush();
    return new OnDisk(spill.seal(), count, workspace);
  }

  private static final class OnDisk extends AbstractCollection<Object> implements Sequence<Object> {
    private final Block block;
    private final long count;
    private final Workspace workspace;

    OnDisk(Block block, long count, Workspace workspace) {
      this.block = block;
      this.count = count;
      this.workspace = workspace;
    }

    @Override
    public Iterator<Object> iterator() {
      return workspace.flow(new Values<>(block.read(0), workspace.codec())).iterator();
    }

    @Override
    public int size() {
      return (int) Math.min(count, Integer.MAX_VALUE);
    }

    @Override
    public long footprint() {
      return Footprint.UNKEEPABLE;
    }
  }
}
