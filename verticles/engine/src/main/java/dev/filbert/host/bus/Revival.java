package dev.filbert.host.bus;

import dev.filbert.Program;
import dev.filbert.RunOptions;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.host.HostedRun;
import dev.filbert.host.RunHost;
import dev.filbert.host.Submission;
import dev.filbert.host.Ticket;
import dev.filbert.host.bus.History.Stored;
import dev.filbert.host.journal.RunState;
import dev.filbert.host.program.ProgramShelf;
import dev.filbert.log.LogLine;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Has this host execute a run's program again, under the same id. */
record Revival(
    Context context,
    RunHost host,
    Peers peers,
    Archivist archivist,
    ProgramShelf shelf,
    UploadedPrograms uploads,
    BlockingPool pool) {

  /** Retries an ended run, which is {@code stored} if this host has a store. */
  Future<JsonObject> retry(
      Request request, RunRecord record, @Nullable Ticket ticket, @Nullable Stored stored) {
    request.allowOnly(List.of("id"));
    if (!record.hasEnded() || record.state().equals(RunState.SUCCEEDED.label())) {
      throw new Refusal(
          409,
          "Only a failed or cancelled run can be retried, and this one is " + record.state() + ".");
    } else if (!host.hasRoom(0)) {
      throw new Refusal(429, host.whyNoRoom());
    }
    // Whoever saw it as lost may have seen a later seq than this record has.
    RunRecord queued =
        (record.wasLost() ? record.takenOver() : record)
            .retried(ticket == null ? 0 : ticket.retries());
    return revive(queued, ticket, stored)
        .compose(run -> archivist.secure(run).map(run))
        .map(run -> JsonObject.of("id", record.id(), "state", run.journal().state().label()));
  }

  /**
   * Queues the run as the record has it. It fails with {@link Unreachable} if another was faster,
   * and with a {@link Refusal} if this host cannot execute it.
   */
  Future<HostedRun> revive(RunRecord record, @Nullable Ticket ticket, @Nullable Stored stored) {
    if (ticket == null) {
      return Future.failedFuture(
          new Refusal(
              409,
              "The run's arguments were sealed with another cluster secret than this node's."));
    }
    String name = ticket.program();
    if (name == null) {
      return Future.failedFuture(
          new Refusal(
              409,
              "The run was not started by a program's name, so only its Java caller can start it"
                  + " again."));
    }
    Optional<HostedRun> before = host.find(record.id());
    Function<UploadedPrograms.Loaded, Future<HostedRun>> start =
        code -> {
          RunOptions options = code.options().setName(name).setPool(ticket.pool());
          Submission submission =
              new Submission(name, code.program(), ticket.args().copy(), options, true);
          Future<List<LogLine>> lines = logOf(before, stored);
          return lines
              .compose(read -> claim(record, stored))
              .map(
                  claimed -> {
                    if (!claimed || (stored == null && !host.find(record.id()).equals(before))) {
                      throw new Unreachable();
                    }
                    HostedRun run = host.revive(submission, ticket, record.detail());
                    run.log().restore(lines.result());
                    code.keepFor(run.run().orElseThrow());
                    return run;
                  });
        };
    Ticket.Upload upload = ticket.upload();
    return upload != null
        ? uploads.withCopy(upload, stored, name, start)
        : shelf
            .all(context, pool)
            .map(programs -> installed(name, programs.get(name)))
            .compose(start);
  }

  private static UploadedPrograms.Loaded installed(String name, @Nullable Program program) {
    if (program == null) {
      throw new Refusal(409, "This node no longer has the program '" + name + "'.");
    }
    return UploadedPrograms.Loaded.installed(program);
  }

  private Future<List<LogLine>> logOf(Optional<HostedRun> before, @Nullable Stored stored) {
    return stored != null
        ? stored.store().call(context, () -> stored.store().logs().read(stored.row().id()))
        : Future.succeededFuture(before.map(run -> run.log().after(0).lines()).orElse(List.of()));
  }

  private Future<Boolean> claim(RunRecord record, @Nullable Stored stored) {
    if (stored == null) {
      return Future.succeededFuture(true);
    }
    RunRecord own = record.ownedBy(peers.card());
    return stored
        .store()
        .call(context, () -> stored.store().claim(stored.row(), own.stored(Optional.empty())));
  }
}
