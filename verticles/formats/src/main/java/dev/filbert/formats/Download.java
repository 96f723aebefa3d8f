package dev.filbert.formats;

import static java.util.Objects.requireNonNull;

import dev.filbert.Dataset;
import dev.filbert.io.TableFormat;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.AsyncFile;
import io.vertx.core.file.FileSystem;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.internal.http.HttpServerRequestInternal;
import io.vertx.core.streams.ReadStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/**
 * A dataset on its way to an HTTP response. Tasks encode it, so the event loop only passes on
 * bytes. No byte is sent before there are rows, and only a job that has succeeded ends the
 * response.
 */
final class Download<T> {
  private static final long MAX_SPOOL = 1 << 30;
  private static final long HTTP2_CANCEL = 8;

  private final Dataset<T> rows;
  private final HttpServerResponse response;
  private final Promise<Void> clientLeft = Promise.promise();
  private final Vertx vertx;

  @SuppressWarnings("unchecked")
  private Download(Dataset<? extends T> rows, HttpServerResponse response, Vertx vertx) {
    this.rows = (Dataset<T>) rows;
    this.response = response;
    this.vertx = vertx;
  }

  static <T> Future<Void> send(
      Dataset<? extends T> rows, TableFormat<T> format, String type, HttpServerRequest request) {
    HttpServerResponse response = request.response();
    if (response.headWritten()) {
      throw new IllegalStateException("The response has been started already.");
    } else if (!response.headers().contains(HttpHeaders.CONTENT_TYPE)) {
      response.putHeader(HttpHeaders.CONTENT_TYPE, type);
    }
    if (request.method().equals(HttpMethod.HEAD)) {
      return response.end();
    }
    var download =
        new Download<T>(rows, response, ((HttpServerRequestInternal) request).context().owner());
    response.closeHandler(closed -> download.leave());
    if (response.closed()) {
      download.leave();
    }
    boolean spools = request.version() == HttpVersion.HTTP_1_0;
    return download
        .withColumns(format)
        .compose(known -> spools ? download.spool(known) : download.stream(known))
        .recover(download::abort);
  }

  private void leave() {
    clientLeft.tryFail(new CancellationException("The client left before the download's end."));
  }

  private Future<TableFormat<T>> withColumns(TableFormat<T> format) {
    if (!format.needsSurvey()) {
      return Future.succeededFuture(format);
    }
    List<Object> findings = new ArrayList<>();
    return drain(
            rows.mapPartitions(part -> List.of(format.survey(part)).iterator()),
            finding -> Future.succeededFuture(findings.add(finding)))
        .map(done -> format.surveyed(findings));
  }

  private Future<Void> stream(TableFormat<T> format) {
    return copy(format, this::write).compose(response::end);
  }

  /** A write can fail before the response hears that its connection has closed. */
  private Future<Void> write(Buffer chunk) {
    if (!response.headWritten()) {
      response.setChunked(true);
    }
    return response.write(chunk).onFailure(broken -> leave());
  }

  /** HTTP/1.0 has no chunks, so only a length that is sent first tells a whole body from a part. */
  private Future<Void> spool(TableFormat<T> format) {
    FileSystem files = vertx.fileSystem();
    Future<String> path = files.createTempFile("filbert-download-", null);
    Future<AsyncFile> file = path.compose(name -> files.open(name, new OpenOptions()));
    Function<Buffer, Future<?>> out = chunk -> file.compose(open -> append(open, chunk));
    return copy(format, out)
        .compose(rest -> out.apply(rest))
        .eventually(() -> file.compose(AsyncFile::close))
        .compose(whole -> response.sendFile(path.result()))
        .eventually(() -> path.compose(files::delete));
  }

  private Future<Void> append(AsyncFile file, Buffer chunk) {
    if (file.getWritePos() + chunk.length() <= MAX_SPOOL) {
      return file.write(chunk);
    }
    response.setStatusCode(505);
    return Future.failedFuture(
        new IllegalStateException("A download of over 1 GiB needs HTTP/1.1."));
  }

  /** Writes the header with the first rows. Gives what is left to write: the header, or nothing. */
  private Future<Buffer> copy(TableFormat<T> format, Function<Buffer, Future<?>> out) {
    var header = new ByteArrayOutputStream();
    try {
      format.write(Collections.emptyIterator(), header);
    } catch (Exception e) {
      return Future.failedFuture(e);
    }
    return drain(
            rows.mapPartitions(part -> new Chunks<>(part, format)),
            chunk -> {
              Buffer bytes = Buffer.buffer(header.toByteArray()).appendBytes(chunk);
              header.reset();
              return out.apply(bytes);
            })
        .map(done -> Buffer.buffer(header.toByteArray()));
  }

  /** Takes each element once the one before is dealt with. Any failure cancels the job. */
  private <E> Future<Void> drain(Dataset<E> dataset, Function<E, Future<?>> taker) {
    Promise<Void> done = Promise.promise();
    ReadStream<E> elements = dataset.stream().pause();
    var taken = new AtomicReference<Future<?>>(Future.succeededFuture());
    elements
        .exceptionHandler(done::tryFail)
        .endHandler(end -> requireNonNull(taken.get()).onSuccess(last -> done.tryComplete()))
        .handler(
            element ->
                taken.set(
                    taker.apply(element).onComplete(ready -> elements.fetch(1), done::tryFail)))
        .fetch(1);
    clientLeft.future().onFailure(done::tryFail);
    return done.future().onFailure(failure -> elements.handler(null));
  }

  /** The cause may quote data, so it is for the caller and not for the client. */
  private Future<Void> abort(Throwable cause) {
    if (response.closed() || response.ended()) {
      return Future.failedFuture(cause);
    } else if (response.headWritten()) {
      response.reset(HTTP2_CANCEL);
    } else {
      response.headers().remove(HttpHeaders.CONTENT_DISPOSITION).remove(HttpHeaders.ETAG);
      response
          .setStatusCode(Math.max(500, response.getStatusCode()))
          .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain")
          .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
          .end("The download failed.\n");
    }
    return Future.failedFuture(cause);
  }
}
