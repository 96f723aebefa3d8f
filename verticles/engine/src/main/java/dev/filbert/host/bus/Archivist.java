package dev.filbert.host.bus;

import static java.util.Objects.requireNonNull;

import dev.filbert.concurrent.Callers;
import dev.filbert.host.HostedRun;
import dev.filbert.host.RunHost;
import dev.filbert.host.Ticket;
import dev.filbert.host.journal.RunState;
import dev.filbert.host.store.RunStore;
import dev.filbert.host.store.StoreFailure;
import dev.filbert.log.RunLog;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Copies this result getter's runs to its store, so that they outlive it, and to the registry, so
 * that others can answer while it is away. A program is copied at each milestone. Progress and
 * other runs wait for a round, which keeps a tiny one cheap.
 */
final class Archivist implements RunHost.Listener {
  private static final long ROUND_MILLIS = 1_000;
  private static final int RUNS_PER_ROUND = 100;

  /** How long an answer waits for its run to be copied. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private static final Duration FULL_FOR = Duration.ofSeconds(30);

  /** A run's latest copy, which the next one follows. */
  private static final class Copy {
    int milestone = -1;
    long seq = -1;
    long logged;
    boolean isAdded;
    boolean hasExpired;
    Future<Void> stored = Future.succeededFuture();
    Future<Void> shared = Future.succeededFuture();
  }

  private final RunHost host;
  private final @Nullable RunStore store;
  private final Registry registry;
  private final Peers peers;
  private final boolean clustered;
  private final Map<HostedRun, Copy> copies = new HashMap<>();
  private long timer = -1;
  private @Nullable Throwable lastFailure;
  private long failedNanos;

  /** Unless it is {@code clustered}, the registry is used for keys alone. */
  Archivist(
      RunHost host, @Nullable RunStore store, Registry registry, Peers peers, boolean clustered) {
    this.host = host;
    this.store = store;
    this.registry = registry;
    this.peers = peers;
    this.clustered = clustered;
  }

  void start() {
    if (clustered || store != null) {
      timer = registry.context().owner().setPeriodic(ROUND_MILLIS, tick -> round(RUNS_PER_ROUND));
    }
    if (store != null) {
      host.storeWith(run -> current(run, true).stored);
    }
  }

  /** Completes once the run's present state would survive this node, or that has proved slow. */
  Future<Void> secure(HostedRun run) {
    if (timer < 0 || !isHosted(run)) {
      return Future.succeededFuture();
    }
    return briefly(current(run, false).shared);
  }

  /** Like {@link #secure}, but a run that could be executed again waits for the store, or fails. */
  Future<Void> store(HostedRun run) {
    return host.outlives(run) && isHosted(run)
        ? current(run, true).stored.compose(stored -> secure(run))
        : secure(run);
  }

  /** Like {@link #store}, for as long as it takes. */
  Future<Void> storeAtLast(HostedRun run) {
    return store(run)
        .recover(
            notYet ->
                registry
                    .context()
                    .owner()
                    .timer(ROUND_MILLIS)
                    .compose(
                        later -> host.isDraining() ? Future.succeededFuture() : storeAtLast(run)));
  }

  private boolean isHosted(HostedRun run) {
    return run.equals(host.find(run.journal().id()).orElse(null));
  }

  RunRecord recordOf(HostedRun run) {
    return RunRecord.of(run, peers.card(), host.outlives(run));
  }

  /** After a lapse of the lease, others may have taken runs, or recorded them as lost. */
  void checkOwnership(RunStore leased) {
    copies.forEach(
        (run, copy) -> {
          if (copy.isAdded && run.journal().state() != RunState.SUCCEEDED) {
            copy.seq = run.journal().state().hasEnded() ? copy.seq : -1;
            leased
                .call(registry.context(), () -> leased.owns(run.journal().id()))
                .onComplete(owns -> requireOwner(run, owns), unknown -> copy.seq = -1);
          }
        });
  }

  @Override
  public void changed(HostedRun run) {
    if (run.isProgram()) {
      secure(run);
    }
  }

  @Override
  public void expired(HostedRun run) {
    if (store != null && run.isProgram()) {
      current(run, true).hasExpired = true; // It leaves once its end is stored.
    } else {
      forget(run, copies.remove(run));
    }
  }

  Future<?> close() {
    if (timer < 0) {
      return Future.succeededFuture();
    }
    registry.context().owner().cancelTimer(timer);
    round(Integer.MAX_VALUE);
    List<Copy> all = List.copyOf(copies.values());
    return Future.join(all.stream().map(copy -> copy.stored).toList())
        .transform(stored -> briefly(Future.join(all.stream().map(copy -> copy.shared).toList())));
  }

  private void round(int limit) {
    host.all().forEach(run -> copies.computeIfAbsent(run, added -> new Copy()));
    List<HostedRun> due = new ArrayList<>();
    Map.copyOf(copies)
        .forEach(
            (run, copy) -> {
              if (run.isDropped()) {
                withdraw(run, copy);
              } else if (isDue(run, copy)) {
                due.add(run);
              } else if (copy.hasExpired && copy.stored.succeeded()) {
                forget(run, copies.remove(run));
              }
            });
    due.stream()
        .sorted(
            Comparator.comparing((HostedRun run) -> !run.isProgram())
                .thenComparingLong(run -> -run.journal().submitted()))
        .limit(limit)
        .forEach(run -> copy(run, requireNonNull(copies.get(run))));
  }

  private boolean isDue(HostedRun run, Copy copy) {
    boolean isBehind =
        copy.seq != run.journal().seq() || (store != null && copy.logged != run.log().seq());
    return copy.milestone != run.journal().milestone()
        || copy.stored.failed()
        || (copy.shared.isComplete() && (copy.shared.failed() || isBehind));
  }

  private Copy current(HostedRun run, boolean insist) {
    Copy copy = copies.computeIfAbsent(run, added -> new Copy());
    if (copy.milestone != run.journal().milestone() || (insist && copy.stored.failed())) {
      copy(run, copy);
    }
    return copy;
  }

  private void copy(HostedRun run, Copy copy) {
    RunRecord record = recordOf(run);
    Optional<String> result = run.resultJson();
    copy.milestone = run.journal().milestone();
    copy.seq = run.journal().seq();
    RunStore to = store;
    if (to != null) {
      copy.stored =
          copy.stored
              .transform(before -> write(to, run, copy, record, result))
              .andThen(written -> report(written.cause(), run))
              .map(owns -> requireOwner(run, owns))
              .mapEmpty();
    }
    Future<Void> stored = copy.stored;
    copy.shared =
        copy.shared
            .transform(before -> stored)
            .compose(kept -> clustered ? registry.write(record, result) : Future.succeededFuture());
  }

  private Future<Boolean> write(
      RunStore to, HostedRun run, Copy copy, RunRecord record, Optional<String> result) {
    if (run.isDropped()) {
      return Future.succeededFuture(false);
    }
    boolean isAdded = copy.isAdded || run.isRevived();
    long logged = run.log().seq();
    RunLog.News news = run.log().after(Math.max(copy.logged, run.log().restored()));
    return to.call(
            registry.context(),
            () -> {
              RunStore.State state = record.stored(result);
              boolean owns = isAdded ? to.save(state) : to.add(birthOf(run.ticket()), state);
              if (owns) {
                to.logs().write(record.id(), news);
              }
              if (owns
                  && run.ticket().resumable()
                  && record.state().equals(RunState.SUCCEEDED.label())) {
                to.clearMemory(record.id());
              }
              return owns;
            })
        .onSuccess(owns -> copy.logged = logged)
        .andThen(owns -> copy.isAdded |= owns.succeeded() && owns.result());
  }

  private static RunStore.Birth birthOf(Ticket ticket) {
    Ticket.Upload upload = ticket.upload();
    return new RunStore.Birth(
        ticket.encode(),
        ticket.key(),
        ticket.program(),
        upload == null ? null : upload.id(),
        upload == null ? null : Path.of(upload.jar()));
  }

  private boolean requireOwner(HostedRun run, boolean owns) {
    if (!owns) {
      host.drop(run, "Another node has taken over the run.");
      throw new Unreachable();
    }
    return true;
  }

  /** Once for each outage. */
  private void report(@Nullable Throwable failure, HostedRun run) {
    if (failure != null && lastFailure == null) {
      LoggerFactory.getLogger(Archivist.class)
          .error("Run {} is not stored. {}", run.journal().id(), failure.getMessage());
    }
    lastFailure = failure;
    failedNanos = System.nanoTime();
  }

  /** Whether the last write found no room, unless that is so long ago that one should be tried. */
  boolean isStoreFull() {
    return lastFailure instanceof StoreFailure failure
        && failure.isFull()
        && System.nanoTime() - failedNanos < FULL_FOR.toNanos();
  }

  /** A submission that was refused may have reached the store all the same. */
  private void withdraw(HostedRun run, Copy copy) {
    RunStore from = store;
    if (from == null || copy.isAdded || run.isRevived() || copies.size() > host.capacity()) {
      copies.remove(run);
    } else if (copy.stored.isComplete()) {
      copy.stored =
          from.call(registry.context(), () -> from.withdraw(run.journal().id()))
              .onSuccess(gone -> copies.remove(run))
              .mapEmpty();
    }
  }

  private void forget(HostedRun run, @Nullable Copy copy) {
    if (copy != null && clustered) {
      copy.shared.eventually(() -> registry.delete(run.journal().id()));
    }
    String key = run.ticket().key();
    if (key != null) {
      registry.release(key);
    }
  }

  private Future<Void> briefly(Future<?> written) {
    return new Callers(registry.context()).waitFor(written, PATIENCE);
  }
}
