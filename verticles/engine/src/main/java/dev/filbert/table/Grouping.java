package dev.filbert.table;

import static java.util.Objects.requireNonNull;

import dev.filbert.Pair;
import dev.filbert.column.Columns;
import dev.filbert.column.PairBatch;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import dev.filbert.key.Keys;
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

  // Once the table has been full.
  private @Nullable Overflow overflow;
  private @Nullable Object hotKey;
  private long hotPosition;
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
      hotValues = overflow.stash().begin(Stash.SMALL);
    }
    pairs.batches().pushTo(batch -> add(input, batch, pairs.positions, settled));
    if (hotValues != null) {
      hotTickets.add(hotValues.finish());
    }
    return this;
  }

  public Flow<Group> groups() throws Exception {
    if (overflow == null) {
      workspace.noteTable(bytes());
      return workspace.flow(new Mapped<>(IntStream.range(0, keys.size()).iterator(), this::group));
    }
    Flow<Pair<Object, Object>> results = groupParts(overflow);
    Stash stash = overflow.stash();
    stash.seal();
    return results.map(
        placed -> {
          var tickets = (Pair<?, ?>) placed.value();
          List<List<Object>> values = new ArrayList<>(chains.length);
          ((List<?>) tickets.value()).forEach(ticket -> values.add(stash.get(ticket)));
          return new Group(tickets.key(), values);
        });
  }

  /** Where all but the hot key's pairs are, if the table was full. It has one input to spare. */
  @Nullable Overflow overflow() {
    return overflow;
  }

  boolean isHot(Columns candidates, int index) {
    return Keys.equal(hotKey, candidates.get(index));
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

  private void add(int input, PairBatch batch, Columns positions, boolean settled) {
    Columns values = batch.values();
    if (overflow != null) {
      for (int i = 0; i < batch.size(); i++) {
        if (isHot(batch.keys(), i)) {
          Object value = values.get(i);
          requireNonNull(hotValues).accept(settled ? value : workspace.snapshots().of(value));
        } else {
          overflow.write(input, batch, positions, i);
        }
      }
      return;
    }
    chains[input].addAll(keys.addAll(batch.keys(), !settled), values, !settled, workspace);
    keys.notePositions(positions);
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

  /** Pairs of a position, and of a key and the tickets of its values. */
  @SuppressWarnings("NullAway") // A key may be null.
  private Flow<Pair<Object, Object>> groupParts(Overflow parts) throws Exception {
    return parts.workInOrder(
        (inputs, results) -> {
          long bytes = inputs.stream().mapToLong(PairInput::bytes).sum();
          var part = new Grouping(workspace, chains.length, bytes, parts);
          for (int input = 0; input < chains.length; input++) {
            part.add(input, inputs.get(input));
          }
          if (part.overflow != null) {
            part.groupParts(part.overflow).pushTo(results::accept);
          }
          for (int id = 0; id < part.keys.size(); id++) {
            List<Object> tickets = new ArrayList<>(chains.length);
            for (ValueChains input : part.chains) {
              tickets.add(parts.stash().put(input.group(id)));
            }
            results.accept(
                Pair.of(part.keys.positionOf(id), Pair.of(part.keys.keys().get(id), tickets)));
          }
        },
        List.of(new Pair<>(hotPosition, Pair.of(hotKey, hotTickets))));
  }

  private void spill(int currentInput) {
    workspace.noteTable(bytes());
    int hottest = 0;
    for (int id = 1; id < keys.size(); id++) {
      hottest = count(id) > count(hottest) ? id : hottest;
    }
    hotKey = keys.keys().get(hottest);
    hotPosition = keys.positionOf(hottest);
    overflow = new Overflow(workspace, chains.length + 1, expectedBytes, parent);
    for (int input = 0; input <= currentInput; input++) {
      if (hotValues != null) {
        hotTickets.add(hotValues.finish());
      }
      hotValues = overflow.stash().begin(Stash.SMALL);
      ValueChains values = chains[input];
      for (int id = 0; id < keys.size(); id++) {
        for (int at = values.first(id); at != ValueChains.END; at = values.next(at)) {
          if (id == hottest) {
            hotValues.accept(values.values().get(at));
          } else {
            overflow.write(input, keys, id, values.values(), at);
          }
        }
      }
      chains[input] = new ValueChains();
    }
    keys = new KeyIndex(workspace.codec());
  }

  private int count(int id) {
    int count = 0;
    for (ValueChains input : chains) {
      count += input.count(id);
    }
    return count;
  }
}
