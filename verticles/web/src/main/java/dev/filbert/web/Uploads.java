package dev.filbert.web;

import dev.filbert.cluster.Secrets;
import dev.filbert.config.Settings;
import dev.filbert.host.bus.Refusal;
import dev.filbert.host.bus.Request;
import dev.filbert.host.bus.UploadedPrograms;
import dev.filbert.storage.ScratchFolder;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.file.AsyncFile;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Uploaded code on disk. An upload stays while a run uses it, and otherwise for an hour or until
 * its room is needed, which a stalled one also gives up. It belongs to the web verticle's context.
 */
final class Uploads {
  private static final Duration LIFE = Duration.ofHours(1);
  private static final int MAX_UPLOADS = 256;

  /** All uploads together may take this many times the limit for one. */
  private static final int ROOM_IN_UPLOADS = 4;

  private static final String SETTING = "web.max-upload-size";

  private static final class Upload {
    final String id = Secrets.generate();
    final Path folder;
    @Nullable UploadedCode code;
    final Promise<Void> copied = Promise.promise();
    long heardNanos = System.nanoTime();
    long bytes;
    long expiry = -1;

    /** Its own arrival, and the runs that use it. */
    int users = 1;

    Upload(Path folder) {
      this.folder = folder;
    }

    boolean hasStalled() {
      return !copied.future().isComplete() && Connections.hasStalled(heardNanos);
    }
  }

  private final Vertx vertx;
  private final Context context;
  private final WorkerExecutor workers;
  private final ScratchFolder scratch;
  private final long maxBytes;
  private final Map<String, Upload> uploads = new LinkedHashMap<>();
  private long totalBytes;
  private boolean closed;

  Uploads(Vertx vertx, WorkerExecutor workers, Settings settings) {
    this.vertx = vertx;
    this.workers = workers;
    context = vertx.getOrCreateContext();
    scratch = new ScratchFolder(settings.workDir());
    maxBytes = settings.bytes(SETTING);
  }

  /** Stores a request's body, compiles it if it is source, and lists its programs. */
  Future<JsonObject> receive(RoutingContext routed) {
    HttpServerRequest request = routed.request();
    if (String.valueOf(request.getHeader("Content-Type")).startsWith("multipart/")) {
      throw new Refusal(
          415, "Send the file itself as the body, as curl --data-binary @FILE does, not a form.");
    }
    UploadedPrograms programs = UploadedPrograms.on(vertx);
    String name = request.getParam("name");
    Bodies.admit(request, maxBytes, SETTING);
    request.pause();
    return workers
        .executeBlocking(() -> new Upload(Files.createDirectory(scratch.newPath("upload"))), false)
        .compose(
            upload -> {
              uploads.put(upload.id, upload);
              Path file = upload.folder.resolve("upload");
              return vertx
                  .fileSystem()
                  .open(file.toString(), new OpenOptions().setWrite(true))
                  .compose(out -> copy(routed, out, upload).eventually(out::close))
                  .compose(
                      stored ->
                          programs.offLoop(
                              context, () -> UploadedCode.prepare(file, name, programs)))
                  .map(
                      code -> {
                        upload.code = code;
                        release(upload);
                        return JsonObject.of("upload", upload.id, "programs", code.programs());
                      })
                  .recover(
                      failure -> delete(upload).transform(deleted -> Future.failedFuture(failure)));
            });
  }

  /** Starts a program of the upload that the body names. */
  Future<JsonObject> submit(JsonObject body) {
    Upload upload = uploads.get(new Request(body).name("upload"));
    UploadedPrograms programs = UploadedPrograms.on(vertx);
    if (upload == null || upload.code == null) {
      return programs.submitStored(body);
    }
    upload.users++;
    return programs.submit(
        upload.code.jar(),
        upload.code.digest(),
        body,
        () -> context.runOnContext(turn -> release(upload)));
  }

  /** Deletes every upload; those in use go when their runs end. */
  Future<Void> close() {
    closed = true;
    return uploads.isEmpty()
        ? closeScratch()
        : Future.join(unused().stream().map(this::delete).toList()).mapEmpty();
  }

  private Future<Void> copy(RoutingContext request, AsyncFile out, Upload upload) {
    out.drainHandler(drained -> request.request().resume());
    Bodies.receive(
        request,
        maxBytes,
        SETTING,
        upload.copied,
        chunk -> {
          upload.heardNanos = System.nanoTime();
          upload.bytes += chunk.length();
          totalBytes += chunk.length();
          if (makeRoomFor(upload)) {
            out.write(chunk).onFailure(e -> upload.copied.tryFail(cannotWrite(e)));
            if (out.writeQueueFull()) {
              request.request().pause();
            }
          }
        });
    makeRoomFor(upload);
    return upload.copied.future();
  }

  private static Refusal cannotWrite(Throwable failure) {
    return new Refusal(507, "Cannot write in work-dir: " + failure.getMessage());
  }

  /** Fails the upload if there is none. */
  private boolean makeRoomFor(Upload arriving) {
    while (uploads.size() > MAX_UPLOADS || totalBytes / ROOM_IN_UPLOADS > maxBytes) {
      Upload loser =
          Stream.concat(uploads.values().stream().filter(Upload::hasStalled), unused().stream())
              .findFirst()
              .orElse(arriving);
      if (loser.users == 0) {
        delete(loser);
      } else {
        forget(loser);
        loser.copied.tryFail(
            new Refusal(507, "The room for uploads is taken by those in use. Try again later."));
      }
      if (loser.equals(arriving)) {
        return false;
      }
    }
    return true;
  }

  private List<Upload> unused() {
    return uploads.values().stream().filter(upload -> upload.users == 0).toList();
  }

  private void release(Upload upload) {
    vertx.cancelTimer(upload.expiry);
    if (--upload.users == 0 && closed) {
      delete(upload);
    } else if (upload.users == 0) {
      upload.expiry =
          vertx.setTimer(
              LIFE.toMillis(),
              timer -> {
                if (upload.users == 0) {
                  delete(upload);
                }
              });
    }
  }

  private void forget(Upload upload) {
    vertx.cancelTimer(upload.expiry);
    totalBytes -= uploads.remove(upload.id, upload) ? upload.bytes : 0;
  }

  private Future<Void> delete(Upload upload) {
    forget(upload);
    return closed && uploads.isEmpty()
        ? closeScratch()
        : vertx.fileSystem().deleteRecursive(upload.folder.toString());
  }

  /** On Vert.x's own pool, since the verticle's may have been closed before the last run ended. */
  private Future<Void> closeScratch() {
    return vertx.executeBlocking(
        () -> {
          scratch.close();
          return null;
        });
  }
}
