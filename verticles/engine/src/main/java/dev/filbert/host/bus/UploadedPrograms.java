package dev.filbert.host.bus;

import static java.util.Objects.requireNonNull;

import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.RunOptions;
import dev.filbert.code.CodeLoader;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.concurrent.Callers;
import dev.filbert.host.RunHost;
import dev.filbert.host.Ticket;
import dev.filbert.host.program.ProgramFiles;
import dev.filbert.host.program.ProgramShelf;
import dev.filbert.io.local.Folders;
import dev.filbert.storage.ScratchFolder;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.shareddata.LocalMap;
import io.vertx.core.shareddata.Shareable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The one way to start code that was not registered. It is an object that a result getter leaves in
 * its Vert.x's local map, so that no message, from this node or another, can reach it.
 */
public final class UploadedPrograms implements Shareable {
  private static final String MAP = "filbert.uploaded-programs";

  /** A program, and what frees its code. */
  record Loaded(Program program, RunOptions options, Promise<Void> unused) {
    static Loaded installed(Program program) {
      return new Loaded(program, new RunOptions(), Promise.promise());
    }

    void keepFor(Run run) {
      run.result().onComplete(ended -> unused.tryComplete());
    }
  }

  private final Context context;
  private final RunHost host;
  private final Admission admission;
  private final History history;
  private final BlockingPool pool;
  private final ClassLoader parent;
  private final ScratchFolder scratch;

  UploadedPrograms(
      Admission admission, History history, BlockingPool pool, ClassLoader parent, Path workDir) {
    this.admission = admission;
    this.history = history;
    this.pool = pool.sibling();
    this.parent = parent;
    context = history.context();
    host = history.host();
    scratch = new ScratchFolder(workDir);
  }

  /** That of a result getter on this Vert.x. */
  public static UploadedPrograms on(Vertx vertx) {
    return map(vertx).values().stream()
        .min(Comparator.comparing(programs -> programs.host.id()))
        .orElseThrow(
            () ->
                new Refusal(
                    503, "Uploads need a ResultGetterVerticle on the web server's own node."));
  }

  private static LocalMap<String, UploadedPrograms> map(Vertx vertx) {
    return vertx.sharedData().getLocalMap(MAP);
  }

  void offer() {
    map(context.owner()).put(host.id(), this);
  }

  Future<Void> withdraw() {
    map(context.owner()).remove(host.id());
    return pool.run(context, scratch::close);
  }

  /** Does work that may run uploaded code, and so may never end. */
  public <T> Future<T> offLoop(Context caller, Callable<T> work) {
    return pool.call(caller, work);
  }

  /** Describes a jar's programs. It blocks, and runs their constructors. */
  public JsonArray describe(Path jar) throws IOException {
    try (CodeLoader loader = CodeLoader.forProgram(jar, parent)) {
      JsonArray programs = new JsonArray();
      ProgramFiles.loadAll(loader, jar)
          .forEach(program -> programs.add(ProgramShelf.describe(program.name(), program)));
      return programs;
    }
  }

  /**
   * Starts one of a jar's programs, as {@code filbert.runs.submit} would a registered one.
   *
   * @param digest tells this code from any other
   * @param release called once, on any thread, when the jar is no longer needed
   */
  public Future<JsonObject> submit(Path jar, String digest, JsonObject body, Runnable release) {
    Promise<Void> unused = Promise.promise();
    unused.future().onComplete(done -> release.run());
    return new Callers(context)
        .call(
            () -> {
              Request request = new Request(body);
              Admission.checkFields(request);
              return load(jar, request.name("program"), unused)
                  .compose(code -> admit(code, digest, request));
            })
        .onFailure(refused -> unused.tryComplete());
  }

  /** Like {@link #submit}, for an upload that only the store still has, with one of its runs. */
  public Future<JsonObject> submitStored(JsonObject body) {
    Request request = new Request(body);
    Admission.checkFields(request);
    return new Callers(context)
        .call(
            () ->
                history
                    .findByUpload(request.required("upload"))
                    .compose(found -> admitCopy(found, request)));
  }

  private Future<JsonObject> admitCopy(Optional<History.Stored> stored, Request request) {
    Ticket.Upload upload = stored.map(History.Stored::ticket).map(Ticket::upload).orElse(null);
    if (upload == null) {
      throw new Refusal(
          404, "There is no such upload on this node. It may have expired: upload it again.");
    }
    return withCopy(
        upload,
        stored.get(),
        request.name("program"),
        code -> admit(code, upload.digest(), request));
  }

  /** Loads an earlier run's upload from a copy, which goes if {@code use} fails. */
  <T> Future<T> withCopy(
      Ticket.Upload upload,
      History.@Nullable Stored stored,
      @Nullable String name,
      Function<Loaded, Future<T>> use) {
    Promise<Void> unused = Promise.promise();
    return pool.call(
            context,
            () -> {
              // The name is that of the first copy, since it is part of the code's identity.
              Path original = Path.of(upload.jar());
              Path folder = Files.createDirectory(scratch.newPath("upload"));
              Path jar = folder.resolve(original.getFileName());
              unused
                  .future()
                  .onComplete(done -> pool.runUnwatched(() -> Folders.deleteTree(folder)));
              if (stored != null) {
                stored.store().copyJar(requireNonNull(stored.row().jar()), jar);
              } else if (Files.exists(original)) {
                Files.copy(original, jar);
              } else {
                throw new Refusal(410, "The run's upload has expired. Submit it again.");
              }
              return jar;
            })
        .compose(jar -> load(jar, name, unused))
        .compose(use)
        .onFailure(refused -> unused.tryComplete());
  }

  private Future<Loaded> load(Path jar, @Nullable String name, Promise<Void> unused) {
    CodeLoader loader = CodeLoader.forProgram(jar, parent);
    unused.future().onComplete(done -> close(loader));
    RunOptions options = new RunOptions().addJar(jar.toString()).setClassLoader(loader);
    return pool.call(
        context, () -> new Loaded(ProgramFiles.load(loader, jar, name), options, unused));
  }

  private Future<JsonObject> admit(Loaded code, String digest, Request request) {
    var upload =
        new Ticket.Upload(request.required("upload"), digest, code.options.getJars().get(0));
    return admission
        .admit(code.program.name(), code.program, code.options, request, upload)
        .map(
            admitted -> {
              admitted.started().ifPresentOrElse(code::keepFor, code.unused::tryComplete);
              return admitted.reply();
            });
  }

  private static void close(CodeLoader loader) {
    try {
      loader.close();
    } catch (IOException e) {
      LoggerFactory.getLogger(UploadedPrograms.class).warn("Cannot close an uploaded jar.", e);
    }
  }
}
