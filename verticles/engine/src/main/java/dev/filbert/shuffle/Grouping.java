package dev.filbert.shuffle;

import static java.util.Objects.requireNonNull;

import dev.filbert.flow.Flow;
import dev.filbert.flow.Mapped;
import dev.filbert.flow.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Groups the values of one or more inputs by key. When its table is full, the key with the most
 * values gets buffers of its own, which may outgrow memory, and the other keys are split by hash
 * and grouped part by part.
 */
public final class Grouping {
  /** A key, and its values in each input. */
  public record Group(Object key, List<Collection<Object>> values) {}

  /** Works on one part of what did not fit, given its pairs of each input. */
  interface PartWork<R> {
    Flow<R> on(List<PairInput> inputs, int depth) throws Exception;
  }

  private final Workspace workspace;
  private final long expectedBytes;
  private final int depth;
  private KeyIndex keys;
  private final ValueChains[] chains;
  private long valueBytes;
  private @Nullable Overflow overflow;

  /**
   * {@code expectedBytes} is about the encoded size of what a table must hold, or {@link
   * PairInput#UNKNOWN}.
   */
  public Grouping(Workspace workspace, int inputs, long expectedBytes) {
    this(workspace, inputs, expectedBytes, 0);
  }

  Grouping(Workspace workspace, int inputs, long expectedBytes, int depth) {
    this.workspace = workspace;
    this.expectedBytes = expectedBytes;
    this.depth = depth;
    keys = new KeyIndex(workspace.codec());
    chains = new ValueChains[inputs];
    Arrays.setAll(chains, input -> new ValueChains());
  }

  /** Takes all the pairs of one input. */
  public Grouping add(int input, PairInput pairs) throws Exception {
    pairs.batches().pushTo(batch -> add(input, batch, !pairs.isDecoded()));
    return this;
  }

  public Flow<Group> groups() {
    if (overflow != null) {
      return overflowed(hot -> workspace.flow(List.of(hot).iterator()), this::groupPart);
    }
    workspace.noteTable(bytes());
    return workspace.flow(new Mapped<>(IntStream.range(0, keys.size()).iterator(), this::group));
  }

  /** Once it is not in memory: the work on the hot key's group, and then on each part. */
  <R> Flow<R> overflowed(Function<Group, Flow<R>> hotWork, PartWork<R> partWork) {
    return requireNonNull(overflow).work(hotWork, partWork);
  }

  boolean isInMemory() {
    return overflow == null;
  }

  long bytes() {
    long bytes = keys.bytes() + valueBytes;
    for (ValueChains input : chains) {
      bytes += input.chainBytes();
    }
    return bytes;
  }

  KeyIndex keys() {
    return keys;
  }

  ValueChains chains(int input) {
    return chains[input];
  }

  private void add(int input, PairBatch batch, boolean shared) {
    if (overflow != null) {
      for (int i = 0; i < batch.size(); i++) {
        overflow.add(input, batch.keys(), i, batch.values(), i);
      }
      return;
    }
    valueBytes +=
        chains[input].addAll(keys.addAll(batch.keys(), shared), batch.values(), workspace.codec());
    if (bytes() > workspace.tableMemory()) {
      spill();
    }
  }

  private Group group(int id) {
    List<Collection<Object>> values = new ArrayList<>(chains.length);
    for (ValueChains input : chains) {
      values.add(input.group(id));
    }
    return new Group(keys.keys().get(id), values);
  }

  private Flow<Group> groupPart(List<PairInput> inputs, int partDepth) throws Exception {
    var grouping =
        new Grouping(
            workspace, inputs.size(), inputs.stream().mapToLong(PairInput::bytes).sum(), partDepth);
    for (int input = 0; input < inputs.size(); input++) {
      grouping.add(input, inputs.get(input));
    }
    return grouping.groups();
  }

  private void spill() {
    workspace.noteTable(bytes());
    int hottest = 0;
    for (int id = 1; id < keys.size(); id++) {
      hottest = count(id) > count(hottest) ? id : hottest;
    }
    overflow = new Overflow(keys.keys().get(hottest));
    for (int input = 0; input < chains.length; input++) {
      ValueChains values = chains[input];
      for (int id = 0; id < keys.size(); id++) {

        for (int at = values.first(id); at != ValueChains.END; at = values.next(at)) {
          overflow.add(input, keys.keys(), id, values.values(), at);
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

  private final class Overflow {
    private final Object hotKey;
    private final ValueBuffer[] hotValues = new ValueBuffer[chains.length];
    private final HashSpill[] others = new HashSpill[chains.length];

    Overflow(Object hotKey) {
      this.hotKey = hotKey;
      Arrays.setAll(hotValues, input -> new ValueBuffer(workspace, workspace.tableMemory() / 4));
      Arrays.setAll(others, input -> new HashSpill(workspace, expectedBytes, depth));
    }

    void add(int input, Column keys, int key, Column values, int value) {
      if (Keys.equal(hotKey, keys.get(key))) {
        hotValues[input].accept(values.get(value));
      } else {
        others[input].write(keys, key, values, value);
      }
    }

    <R> Flow<R> work(Function<Group, Flow<R>> hotWork, PartWork<R> partWork) {
      Arrays.asList(others).forEach(HashSpill::seal);
      // The hot group goes first, so that its memory is free for the parts.
      return Flow.<R>concat(
              1 + others[0].parts(),
              turn ->
                  turn == 0
                      ? hotWork.apply(takeHotGroup())
                      : partWork.on(part(turn - 1), depth + 1))
          .onEnd(() -> Arrays.asList(others).forEach(HashSpill::free));
    }

    private Group takeHotGroup() {
      var group = new Group(hotKey, Arrays.stream(hotValues).map(ValueBuffer::finish).toList());
      Arrays.fill(hotValues, new ValueBuffer(workspace, 0));
      return group;
    }

    private List<PairInput> part(int part) {
      return Arrays.stream(others).map(spill -> spill.read(part)).toList();
    }
  }
}
