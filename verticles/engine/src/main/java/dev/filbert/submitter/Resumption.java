package dev.filbert.submitter;

import dev.filbert.lineage.Call;
import dev.filbert.lineage.Fingerprint;
import dev.filbert.plan.Terminal;
import dev.filbert.serial.CodecException;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What only a resumable run has: it records each job's result by fingerprint, and gives a later try
 * that result instead of a job.
 */
final class Resumption {
  /** A larger result is not even encoded, since a run's memory would have no room for it. */
  private static final long MAX_RESULT_BYTES = 32 << 20;

  /** Jobs beyond so many different ones are computed again by the next try. */
  private static final int MAX_KINDS_OF_JOB = 200_000;

  private record Result(List<List<Object>> parts, List<Additions.Added> added) {}

  final RunJobs run;
  final RunMemory memory;
  final Actions actions;
  final Additions additions;
  final SeenInputs inputs = new SeenInputs(this);
  final KeptCheckpoints checkpoints = new KeptCheckpoints(this);
  final Writes writes = new Writes(this);

  private final Map<String, Integer> occurrences = new ConcurrentHashMap<>();

  Resumption(RunJobs run, RunMemory memory, Actions actions) {
    this.run = run;
    this.memory = memory;
    this.actions = actions;
    additions = new Additions(run);
    run.ledgers().filter(additions::see);
  }

  /** For the run's context. */
  Future<List<List<Object>>> gather(
      Call call, PlannedDataset dataset, int[] partitions, Terminal terminal) {
    var gathering = new Gathering(run, call.site, partitions.length);
    return additions.watching(
        call,
        dataset,
        watch ->
            keyOf("result", watch, partitions, terminal)
                .compose(
                    key ->
                        key.isEmpty()
                            ? actions.gather(call, dataset, partitions, terminal, gathering)
                            : run.offLoop(
                                    call, () -> Optional.<Result>ofNullable(recall(key.get())))
                                .compose(
                                    recorded ->
                                        recorded.isPresent()
                                            ? replay(recorded.get(), watch)
                                            : actions
                                                .gather(
                                                    call, dataset, partitions, terminal, gathering)
                                                .compose(
                                                    parts -> keep(key.get(), gathering, watch)))));
  }

  /** The key of what the watched call makes of its dataset, unless its fingerprint is in doubt. */
  Future<Optional<String>> keyOf(String kind, Additions.Watch watch, Object... parts) {
    return actions
        .fingerprints
        .of(watch.dataset)
        .compose(
            input ->
                run.offLoop(
                    watch.call,
                    () -> {
                      Fingerprint job =
                          actions.fingerprints.of(watch.call, List.of(input), watch.size(), parts);
                      return job.doubt() == null
                          ? Optional.of(nextKey(kind, job.hash()))
                          : Optional.empty();
                    }));
  }

  /** Equal jobs of one try have a record each, since their effects and random data differ. */
  String nextKey(String kind, String hash) {
    String key = kind + "/" + hash;
    boolean counted = occurrences.size() < MAX_KINDS_OF_JOB || occurrences.containsKey(key);
    return key + "/" + (counted ? occurrences.merge(key, 1, Integer::sum) : UUID.randomUUID());
  }

  /** The key must cover the code, and so the encoding. It blocks. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  <T> @Nullable T recall(String key) {
    byte[] stored = memory.recall(key);
    return stored == null ? null : run.codec().decode(stored);
  }

  /** Tells whether the value could be kept. It blocks. */
  boolean record(String key, @Nullable Object value) {
    try {
      return memory.record(key, run.codec().encode(value));
    } catch (CodecException unkeepable) {
      return false;
    }
  }

  private static Future<List<List<Object>>> replay(Result result, Additions.Watch watch) {
    watch.restore(result.added);
    return Future.succeededFuture(result.parts);
  }

  private Future<List<List<Object>>> keep(String key, Gathering job, Additions.Watch watch) {
    return job.encodedBytes() > MAX_RESULT_BYTES
        ? Future.succeededFuture(job.parts())
        : run.chore(watch.call, () -> record(key, new Result(job.parts(), watch.added())))
            .map(job.parts());
  }
}
