package dev.filbert.submitter;

import static java.util.Objects.requireNonNull;

import dev.filbert.JobFailedException;
import dev.filbert.Sink;
import dev.filbert.WriteId;
import dev.filbert.lineage.Call;
import dev.filbert.lineage.Fingerprint;
import dev.filbert.lineage.Graphs;
import dev.filbert.plan.Terminals;
import dev.filbert.serial.Frozen;
import dev.filbert.submitter.WriteNote.State;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One write of a resumable run, which commits unless an earlier try has. Each step is noted first,
 * which only the run's owner can do; the sink settles a commit whose outcome is not noted.
 */
final class ResumedWrite {
  private final Resumption resumption;
  private final RunMemory memory;
  private final Writes.Destination destination;
  private final Additions.Watch watch;
  private final Call call;
  private final Sink<Object> sink;
  private final Fingerprint fingerprint;
  private final List<InputVersion> ownInputs;
  private WriteId id;
  private int number;
  private @Nullable WriteNote earlier;

  /** Null until the commit is about to begin. */
  private @Nullable WriteNote own;

  private ResumedWrite(
      Resumption resumption, Writes.Ticket ticket, Additions.Watch watch, Sink<Object> sink) {
    this.resumption = resumption;
    this.watch = watch;
    this.sink = sink;
    memory = resumption.memory;
    call = watch.call;
    destination = ticket.destination();
    number = ticket.number();
    id = destination.idOf(number);
    Fingerprint written = requireNonNull(watch.dataset.fingerprint);
    fingerprint = resumption.actions.fingerprints.of(call, List.of(written), watch.size());
    ownInputs =
        Graphs.dependenciesFirst(List.of(watch.dataset), it -> it.sources).stream()
            .map(it -> it.version)
            .filter(Objects::nonNull)
            .toList();
  }

  /** For the run's context. */
  static Future<Void> run(
      Resumption resumption,
      Writes.Ticket ticket,
      Additions.Watch watch,
      Frozen<Sink<Object>> sink,
      boolean toFiles) {
    Call call = watch.call;
    RunJobs run = resumption.run;
    return resumption
        .actions
        .fingerprints
        .of(watch.dataset)
        .compose(
            known ->
                run.offLoop(
                    call, () -> new ResumedWrite(resumption, ticket, watch, call.thaw(sink))))
        .compose(
            write ->
                run.offLoop(call, write::takeNumber)
                    .compose(committed -> committed ? write.restore() : write.perform(toFiles)));
  }

  /** Tells whether an earlier try has committed under the number that it takes. */
  private boolean takeNumber() throws Exception {
    synchronized (destination) {
      // Callbacks may call in another order than before, and a failed write may have been repeated.
      int twin = destination.numberOf(fingerprint.recipe());
      int called = number;
      boolean committed = isCommittedAsThis(called) || (twin >= 0 && isCommittedAsThis(twin));
      if (!committed) {
        choose(destination.taken.get(called) ? destination.taken.nextClearBit(0) : called);
        committed = isCommitted();
      }
      destination.taken.set(number);
      WriteNote found = earlier;
      if (committed && found != null) {
        accept(found);
      }
      return committed;
    }
  }

  private boolean isCommittedAsThis(int candidate) throws Exception {
    choose(candidate);
    return !destination.taken.get(candidate)
        && earlier != null
        && earlier.recipe().equals(fingerprint.recipe())
        && isCommitted();
  }

  private void choose(int chosen) {
    number = chosen;
    id = destination.idOf(chosen);
    earlier = WriteNote.of(memory, id.name());
  }

  private boolean isCommitted() throws Exception {
    State state = earlier == null ? State.NOT_COMMITTED : earlier.state();
    if (state == State.COMMITTED || id.tryNumber() == 1) {
      return state == State.COMMITTED;
    } else if (sink instanceof Sink.Resumable<?> resumable) {
      return resumable.takeOver(id);
    } else if (state == State.COMMITTING) {
      throw refusal(
          "an earlier try ended in the middle of its commit, and only a Sink.Resumable can tell"
              + " whether that landed. Look at the output, and submit a new run if need be.");
    }
    return false;
  }

  /** Takes a commit for this write's, unless that could lose data or mix old with new. */
  private void accept(WriteNote committed) throws Exception {
    if (committed.state() != State.COMMITTED) {
      // Whatever the run writes there next may erase the sink's own proof.
      committed.store(memory, id.name(), State.COMMITTED);
    }
    // A captured clock and a loop that skips a finished day look alike, and the day must not be
    // lost.
    if (!committed.recipe().equals(fingerprint.recipe())) {
      throw refusal(whatChangedSince(committed));
    }
    // To write it again would deliver it twice, if a reader has taken it away.
    if (sink instanceof Sink.Resumable<?> resumable && resumable.isMissing()) {
      throw refusal(
          "an earlier try committed it, and it has been removed since. Submit a new run. If the"
              + " program deletes it before writing, use the sink's overwrite() instead.");
    }
  }

  private String whatChangedSince(WriteNote committed) {
    // An input also reaches a write through the result of an earlier action.
    for (InputVersion input : allInputs()) {
      if (!committed.inputs().contains(input.hash())) {
        return "an earlier try committed it, and the input of %s has changed since. Old and new data would mix, so submit a new run."
            .formatted(input.name());
      }
    }
    return "in its place, an earlier try committed a write with other steps or captured values."
        + " Make the same writes in the same order in every try: take times and seeds from"
        + " the arguments, and leave it to Filbert to skip what is done.";
  }

  private List<InputVersion> allInputs() {
    return Stream.concat(ownInputs.stream(), resumption.inputs.versions().stream()).toList();
  }

  /** Without a record of what the job added to accumulators, a job that writes nothing adds it. */
  private Future<Void> restore() {
    return resumption
        .run
        .offLoop(call, () -> Optional.<List<Additions.Added>>ofNullable(resumption.recall(key())))
        .compose(
            added -> {
              watch.restore(added.orElse(List.of()));
              return added.isPresent() || watch.size() == 0
                  ? Future.succeededFuture()
                  : resumption
                      .actions
                      .gather(call, watch.dataset, new Terminals.Count())
                      .mapEmpty();
            });
  }

  private Future<Void> perform(boolean toFiles) {
    RunJobs run = resumption.run;
    return resumption
        .actions
        .write(call, watch.dataset, this::open, this::beforeCommit, toFiles)
        .compose(
            committed ->
                run.chore(
                    call, () -> requireNonNull(own).store(memory, id.name(), State.COMMITTED)),
            failure ->
                run.offLoop(this::hasLandedAnyway)
                    .otherwise(false)
                    .compose(landed -> landed ? adoptLanded() : Future.failedFuture(failure)));
  }

  private Future<Void> adoptLanded() {
    // Whose commit it was is not known, so an earlier try's must be as good as this one's.
    return resumption
        .run
        .chore(call, () -> accept(requireNonNull(earlier != null ? earlier : own)))
        .compose(accepted -> own == null ? restore() : Future.succeededFuture());
  }

  private Sink.Output<Object, ?> open(List<Path> files) throws Exception {
    memory.requireOwner();
    return sink instanceof Sink.Resumable<Object> resumable
        ? resumable.open(files, id)
        : sink.open(files);
  }

  private void beforeCommit() {
    resumption.record(key(), watch.added());
    resumption.inputs.pin(destination.name, id.name());
    destination.noteNumber(fingerprint.recipe(), number);
    List<String> inputs = allInputs().stream().map(InputVersion::hash).distinct().toList();
    var note = new WriteNote(State.COMMITTING, fingerprint.recipe(), inputs);
    note.store(memory, id.name(), State.COMMITTING);
    own = note;
  }

  /** The commit's reply may have been lost, or an earlier owner may have woken and come first. */
  private boolean hasLandedAnyway() throws Exception {
    WriteNote note = own;
    if (note == null && earlier == null) {
      return false;
    }
    memory.requireOwner();
    if (sink instanceof Sink.Resumable<?> resumable) {
      if (resumable.takeOver(id)) {
        return true;
      }
    } else if (note != null) {
      note.store(memory, id.name(), State.NOT_COMMITTED);
    }
    resumption.inputs.unpin(id.name());
    return false;
  }

  private String key() {
    return "added/" + id.name() + "/" + fingerprint.hash();
  }

  private JobFailedException refusal(String reason) {
    return new JobFailedException(
        "Cannot resume %s, to %s: %s".formatted(call.site, destination.name, reason), null);
  }
}
