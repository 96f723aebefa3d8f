package dev.filbert.result;

import static java.util.Objects.requireNonNull;

import dev.filbert.Filbert;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.concurrent.Callers;
import dev.filbert.host.RunHost;
import dev.filbert.host.Submission;
import dev.filbert.host.Ticket;
import dev.filbert.host.program.Arguments;
import dev.filbert.host.program.ProgramShelf;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;

/** The face that a result getter shows to Java callers. Any thread may use it. */
final class HostedFilbert implements Filbert {
  private final Context context;
  private final Callers callers;
  private final RunHost host;
  private final ProgramShelf shelf;
  private final BlockingPool pool;
  private final Supplier<Future<Void>> close;

  HostedFilbert(
      Context context,
      RunHost host,
      ProgramShelf shelf,
      BlockingPool pool,
      Supplier<Future<Void>> close) {
    this.context = context;
    callers = new Callers(context);
    this.host = host;
    this.shelf = shelf;
    this.pool = pool;
    this.close = close;
  }

  @Override
  public Vertx vertx() {
    return context.owner();
  }

  @Override
  public Run newRun(RunOptions options) {
    return host.open(options);
  }

  @Override
  public Filbert register(String name, Program program) {
    shelf.register(name, requireNonNull(program, "program"));
    return this;
  }

  @Override
  public Future<Run> submit(String name, JsonObject args) {
    JsonObject given = args.copy();
    return callers.call(
        () ->
            shelf
                .all(context, pool)
                .compose(
                    programs -> {
                      Program program = programs.get(name);
                      if (program == null) {
                        throw new IllegalArgumentException(
                            ProgramShelf.unknown(name, programs.keySet()));
                      }
                      return queue(Submission.named(name, program, given, new RunOptions()), true);
                    }));
  }

  @Override
  public Future<Run> submit(Program program, JsonObject args, RunOptions options) {
    JsonObject given = args.copy();
    RunOptions copy = new RunOptions(options);
    return callers.call(
        () ->
            queue(
                new Submission(
                    program.name(), program, Arguments.check(program, given), copy, false),
                false));
  }

  private Future<Run> queue(Submission submission, boolean byName) {
    if (!host.hasRoom(0)) {
      throw new RejectedExecutionException(host.whyNoRoom());
    }
    return host.submit(host.nextId(), submission, Ticket.of(submission, byName));
  }

  @Override
  public Future<Void> close() {
    return close.get();
  }
}
