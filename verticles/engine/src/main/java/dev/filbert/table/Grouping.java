package dev.filbert.table;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.column.Use;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Groups the values of one or more inputs by key. Keys come out in the order that they first came,
 * however much memory there is. When its table is full, the key with the most values goes straight
 * to the stash, where it may outgrow memory, and the other keys are grouped part by part.
 */
public final class Grouping {
  /** A key, and its values in each input. */
  public record Group(Object key, List<List<Object>> values) {}

  private final Workspace workspace;
  private final long expectedBytes;
  private final @Nullable Overflow parent;
  private final ValueChains[] chains;
  private KeyIndex keys;
  private long rows;

  // Once the table has been full, when it has only the hot key.
  private @Nullable Overflow overflow;
  private long hotPosition;
  private long hotRows;
  private long bytesPerRow;
  private final List<Object> hotTickets = new ArrayList<>(0);
  private Stash.@Nullable Writer hotValues;

  /**
   * {@code expectedBytes} is about the encoded size of what a table must hold, or {@link
   * PairInput#UNKNOWN}.
   */
  public Grouping(Workspace workspace, int inputs, long expectedBytes) {
    this(workspace, inputs, expectedBytes, null);
  }

  Grouping(Workspace workspace, int inputs, long expectedBytes, @Nullable Overflow parent) {
    this.workspace = workspace;
    this.expectedBytes = expectedBytes;
    this.parent = parent;
    keys = new KeyIndex(workspace.codec());
    chains = new ValueChains[inputs];
    Arrays.setAll(chains, input -> new ValueChains());
  }

  /** Takes all the pairs of one input. Inputs come in their order. */
  public Grouping add(int input, PairInput pairs) throws Exception {
    boolean settled = pairs.isSettled();
    if (overflow != null) {
      hotValues = overflow.stash.begin(Stash.SMALL);
    }
    pairs.batches().pushTo(batch -> add(input, batch, pairs, settled));
    if (hotValues != null) {
      hotTickets.add(hotValues.finish());
      workspace.noteShortage(rows * bytesPerRow, hotRows * bytesPerRow);
    }
    return this;
  }

  public Flow<Group> groups() throws Exception {
    if (overflow == null) {
      workspace.noteTable(bytes());
      return workspace.flow(new Mapped<>(IntStream.range(0, keys.size()).iterator(), this::group));
    }
    Flow<Pair<Object, List<Object>>> results = groupParts(overflow).rows();
    Stash stash = overflow.stash;
    stash.seal();
    return results.map(
        tickets -> {
          List<List<Object>> values = new ArrayList<>(chains.length);
          tickets.value().forEach(ticket -> values.add(stash.get(ticket)));
          return new Group(stash.getOne(tickets.key()), values);
        });
  }

  /** Where all but the hot key's pairs are, if the table was full. It has one input to spare. */
  @Nullable Overflow overflow() {
    return overflow;
  }

  Object hotTicket(int input) {
    return hotTickets.get(input);
  }

  long bytes() {
    long bytes = keys.bytes();
    for (ValueChains input : chains) {
      bytes += input.bytes();
    }
    return bytes;
  }

  KeyIndex keys() {
    return keys;
  }

  ValueChains chains(int input) {
    return chains[input];
  }

  private void add(int input, PairBatch batch, PairInput source, boolean settled) {
    Columns values = batch.values();
    rows += batch.size();
    if (overflow != null) {
      int[] hot = keys.findAll(batch.keys());
      overflow.write(
          input, overflow.positionsOf(batch, source.positions), batch.keys(), values, hot);
      for (int i = 0; i < batch.size(); i++) {
        if (hot[i] != KeyIndex.ABSENT) {
          hotRows++;
          Object value = values.get(i);
          requireNonNull(hotValues).accept(settled ? value : workspace.snapshots().of(value));
        }
      }
      return;
    }
    chains[input].addAll(keys.addAll(batch.keys(), !settled), values, !settled, workspace);
    keys.notePositions(source.positions);
    if (bytes() > workspace.tableMemory()) {
      spill(input);
    }
  }

  private Group group(int id) {
    List<List<Object>> values = new ArrayList<>(chains.length);
    for (ValueChains input : chains) {
      values.add(input.group(id));
    }
    return new Group(keys.keys().get(id), values);
  }

  /** Pairs of a key and the tickets of its values. */
  private Runs groupParts(Overflow parts) throws Exception {
    parts.results.add(hotPosition, Pair.of(keys.keys().get(0), hotTickets));
    return parts.work(
        inputs -> {
          long bytes = inputs.stream().mapToLong(PairInput::bytes).sum();
          var part = new Grouping(workspace, chains.length, bytes, parts);
          for (int input = 0; input < chains.length; input++) {
            part.add(input, inputs.get(input));
          }
          if (part.overflow != null) {
            parts.results.addAll(part.groupParts(part.overflow));
            return;
          }
          parts.stash.putLarge(part.keys.keys());
          for (int id = 0; id < part.keys.size(); id++) {
            List<Object> tickets = new ArrayList<>(chains.length);
            for (ValueChains input : part.chains) {
              tickets.add(parts.stash.put(input.group(id)));
            }
            parts.results.add(
                part.keys.positions().longAt(id), Pair.of(part.keys.keys().get(id), tickets));
          }
        });
  }

  private void spill(int currentInput) {
    workspace.noteTable(bytes());
    int hottest = 0;
    for (int id = 1; id < keys.size(); id++) {
      hottest = count(id) > count(hottest) ? id : hottest;
    }
    hotRows = count(hottest);
    bytesPerRow = bytes() / Math.max(1, rows) + 1;
    hotPosition = keys.positions().longAt(hottest);
    overflow = new Overflow(workspace, chains.length + 1, expectedBytes, parent);
    for (int input = 0; input <= currentInput; input++) {
      if (hotValues != null) {
        hotTickets.add(hotValues.finish());
      }
      hotValues = overflow.stash.begin(Stash.SMALL);
      ValueChains values = chains[input];
      for (int at = values.first(hottest); at != ValueChains.END; at = values.next(at)) {
        hotValues.accept(values.values().get(at));
      }
      // The table's keys, joined with their values, are its pairs.
      int[] firsts = new int[keys.size()];
      Arrays.setAll(firsts, values::first);
      firsts[hottest] = ValueChains.END;
      var pairs =
          new Probe(JoinKind.INNER, false)
              .start(new PairBatch(keys.keys(), keys.positions()), values, firsts);
      while (pairs.hasNext()) {
        Columns rows = pairs.next().columns();
        overflow.write(input, rows.part(1).part(0), rows.part(0), rows.part(1).part(1), null);
      }
      chains[input] = new ValueChains();
    }
    var hotKey = new Columns(Use.WHOLE);
    hotKey.add(keys.keys().get(hottest));
    keys = new KeyIndex(workspace.codec());
    keys.addAll(hotKey, false);
  }

  private int count(int id) {
    int count = 0;
    for (ValueChains input : chains) {
      count += input.count(id);
    }
    return count;
  }
}
