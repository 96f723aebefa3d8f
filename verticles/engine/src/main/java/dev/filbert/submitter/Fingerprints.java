package dev.filbert.submitter;

import static java.util.Objects.requireNonNull;

import dev.filbert.lineage.Call;
import dev.filbert.lineage.Fingerprint;
import dev.filbert.lineage.Graphs;
import dev.filbert.lineage.Lineage;
import dev.filbert.lineage.Slices;
import dev.filbert.plan.AccumulatorHandle;
import dev.filbert.plan.BroadcastHandle;
import dev.filbert.plan.Handle;
import dev.filbert.plan.ResourceHandle;
import dev.filbert.plan.UserFrames;
import dev.filbert.serial.Canonical;
import dev.filbert.serial.Frozen;
import dev.filbert.serial.Shape;
import dev.filbert.storage.Blob;
import dev.filbert.storage.Values;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Works out the fingerprints of planned datasets, once each and only when asked. No id, call site
 * or hash order goes into one.
 */
final class Fingerprints {
  private final RunJobs run;
  private final Publisher publisher;

  Fingerprints(RunJobs run, Publisher publisher) {
    this.run = run;
    this.publisher = publisher;
  }

  /** For the run's context, and a dataset as it was written: not a variant. */
  Future<Fingerprint> of(PlannedDataset dataset) {
    Map<PlannedDataset, List<PlannedDataset>> inputs = new HashMap<>();
    List<PlannedDataset> order =
        Graphs.dependenciesFirst(
            List.of(dataset), it -> inputs.computeIfAbsent(it, this::unsettledInputs));
    order.removeIf(it -> it.fingerprint != null);
    // A checkpoint that outlives a try is known by its content too, so it is saved or found first.
    List<PlannedDataset> checkpoints =
        order.stream()
            .filter(it -> run.memory != null && it.work instanceof PlannedDataset.SaveFirst)
            .toList();
    return publisher
        .publish(checkpoints)
        .compose(
            saved ->
                run.offLoop(
                    dataset.call,
                    () -> {
                      for (PlannedDataset each : order) {
                        if (each.fingerprint == null) {
                          each.fingerprint = ofStep(each, requireNonNull(inputs.get(each)));
                        }
                      }
                      return requireNonNull(dataset.fingerprint);
                    }));
  }

  /** Of what a call makes of its inputs with these functions and values. It blocks. */
  Fingerprint of(Call call, List<Fingerprint> inputs, @Nullable Object... parts) {
    String doubt =
        inputs.stream().map(Fingerprint::doubt).filter(Objects::nonNull).findFirst().orElse(null);
    try {
      UnaryOperator<Object> standIn = part -> standIn(call, part);
      String recipe =
          Canonical.hash(
              inputs.stream().map(Fingerprint::recipe).toArray(),
              // These count also where the bytes that name them are not looked into.
              call.captured().stream().map(it -> nameOf(call, it)).distinct().sorted().toArray(),
              Canonical.hashWith(standIn, parts));
      String code = Canonical.hash(run.shipment().digest(), run.optimises(), run.broadcastSize());
      return new Fingerprint(recipe, code, doubt);
    } catch (RuntimeException e) {
      return unknown("what " + call.site + " uses cannot be read: " + UserFrames.summarize(e));
    }
  }

  private List<PlannedDataset> unsettledInputs(PlannedDataset dataset) {
    if (dataset.fingerprint != null) {
      return List.of();
    } else if (dataset.work instanceof PlannedDataset.FindShared shared) {
      return List.of(shared.input());
    }
    return run.memory == null && dataset.work instanceof PlannedDataset.SaveFirst save
        ? List.of(save.input())
        : dataset.sources;
  }

  private Fingerprint ofStep(PlannedDataset dataset, List<PlannedDataset> inputs) {
    Lineage lineage = dataset.lineage;
    Call call = dataset.call;
    if (lineage instanceof Lineage.Saved && inputs.isEmpty()) {
      return unknown(call.site + " was saved earlier, and has forgotten what it was made from");
    }
    List<@Nullable Object> parts = new ArrayList<>(List.of(lineage.getClass(), dataset.partitions));
    Shape shape = Shape.of(lineage.getClass());
    for (int i = 0; i < shape.arity(); i++) {
      parts.add(shape.component(lineage, i));
    }
    dataset.contents.forEach(slice -> parts.add(new Content(slice)));
    InputVersion version = dataset.version;
    parts.add(version == null ? null : version.hash());
    Fingerprint made =
        of(
            call,
            inputs.stream().map(it -> requireNonNull(it.fingerprint)).toList(),
            parts.toArray());
    return lineage instanceof Lineage.Read && version == null
        ? new Fingerprint(
            made.recipe(), made.code(), "the source of " + call.site + " has no version()")
        : made;
  }

  /** Encoded values, of which only one blob's are decoded at a time. */
  private record Content(Blob blob) {}

  private Object standIn(Call call, Object part) {
    if (part instanceof Frozen<?> function) {
      return standIn(call, function.thaw(run.codec(), UnaryOperator.identity()));
    } else if (part instanceof Handle handle) {
      return nameOf(call, handle);
    } else if (part instanceof ResourceHandle<?> resource) {
      return resource.opener();
    } else if (part instanceof Content content) {
      List<Object> values = new ArrayList<>();
      new Values<>(run.storage().store().read(content.blob), run.codec())
          .forEachRemaining(values::add);
      return Canonical.hash(values.toArray());
    }
    return part instanceof Lineage || part instanceof Call || part instanceof Slices ? "" : part;
  }

  /** A broadcast goes by its value, and an accumulator by its name and its place in the call. */
  private static String nameOf(Call call, Handle copy) {
    Handle original =
        call.captured().stream().filter(it -> it.id() == copy.id()).findFirst().orElseThrow();
    if (original instanceof AccumulatorHandle<?, ?> accumulator) {
      return Canonical.hash(call.accumulators().indexOf(accumulator), accumulator.definition());
    } else if (((BroadcastHandle<?>) original).source() instanceof BroadcastOrigin origin) {
      return origin.hash();
    }
    throw new IllegalStateException("it holds a copy of a broadcast");
  }

  private static Fingerprint unknown(String doubt) {
    return new Fingerprint(UUID.randomUUID().toString(), "", doubt);
  }
}
