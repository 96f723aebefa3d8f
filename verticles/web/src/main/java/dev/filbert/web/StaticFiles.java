package dev.filbert.web;

import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.MimeMapping;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * Serves the files in this package's resources, from memory once they have been read. Vert.x's
 * {@code StaticHandler} would need class path resolving and a writable folder to unpack them into,
 * and would prefer files of the same name in the working folder.
 */
final class StaticFiles {
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src"
          + " 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors"
          + " 'none'";

  /** No segment starts with a dot, so no name leaves the folder. */
  private static final Pattern NAME = Pattern.compile("(?:[\\w-]+/){0,4}[\\w-][\\w.-]{0,99}");

  private record File(byte[] content, String etag) {}

  private final WorkerExecutor workers;
  private final Map<String, File> files = new ConcurrentHashMap<>();

  StaticFiles(WorkerExecutor workers) {
    this.workers = workers;
  }

  void sendDashboard(RoutingContext request) {
    String rest = request.pathParam("*");
    String name = rest == null || rest.equals("/") ? "" : rest;
    String path = request.normalizedPath();
    if (name.isEmpty() && !path.endsWith("/")) {
      // The page's own links are relative, so its address must be that of a folder.
      request.redirect("." + path.substring(path.lastIndexOf('/')) + "/");
    } else if (name.isEmpty() || NAME.matcher(name).matches()) {
      send(request, "dashboard/" + (name.isEmpty() ? "index.html" : name));
    } else {
      request.next();
    }
  }

  void send(RoutingContext request, String name) {
    String type = MimeMapping.mimeTypeForFilename(name);
    if (type == null) {
      request.next();
      return;
    }
    File known = files.get(name);
    Future<Optional<File>> file =
        known != null
            ? Future.succeededFuture(Optional.of(known))
            : workers.executeBlocking(() -> read(name), false);
    file.onComplete(
        found -> found.ifPresentOrElse(content -> write(request, type, content), request::next),
        request::fail);
  }

  private Optional<File> read(String name) throws IOException {
    try (InputStream in = StaticFiles.class.getResourceAsStream(name)) {
      if (in == null) {
        return Optional.empty();
      }
      byte[] content = in.readAllBytes();
      CRC32C checksum = new CRC32C();
      checksum.update(content);
      File file = new File(content, "\"" + Long.toHexString(checksum.getValue()) + "\"");
      files.put(name, file);
      return Optional.of(file);
    }
  }

  private static void write(RoutingContext request, String type, File file) {
    HttpServerResponse response =
        request
            .response()
            .putHeader("Content-Type", type.startsWith("text/") ? type + "; charset=utf-8" : type)
            .putHeader("Content-Security-Policy", POLICY)
            .putHeader("X-Content-Type-Options", "nosniff")
            .putHeader("Referrer-Policy", "same-origin")
            .putHeader("Cache-Control", "no-cache")
            .putHeader("ETag", file.etag);
    if (file.etag.equals(request.request().getHeader("If-None-Match"))) {
      response.setStatusCode(304).end();
    } else {
      Replies.end(request, file.content.length, () -> Buffer.buffer(file.content));
    }
  }
}
