package dev.filbert.web;

import dev.filbert.host.bus.Refusal;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.atomic.AtomicLong;

/** Reads a request's body as a JSON object, whatever type it claims. No body is an empty object. */
record Bodies(long maxBytes) {
  private static final String SETTING = "web.max-body-size";

  /** A body that falls below this pace is given up. */
  private static final int PACE_SECONDS = 20;

  private static final int PACE_KIB = 20;

  Future<JsonObject> read(RoutingContext request) {
    HttpServerRequest http = request.request();
    if (http.isEnded()) {
      return readEarlier(request);
    }
    admit(http, maxBytes, SETTING);
    Buffer body = Buffer.buffer();
    Backlog backlog = new Backlog(http.connection());
    Promise<Void> whole = Promise.promise();
    receive(
        request,
        maxBytes,
        SETTING,
        whole,
        chunk -> {
          if (backlog.resize((long) body.length() + chunk.length())) {
            body.appendBuffer(chunk);
          } else {
            whole.fail(Backlog.noRoom());
          }
        });
    return whole.future().andThen(ended -> backlog.resize(0)).map(ended -> parse(body));
  }

  /** Hands over a body's chunks until it has ended, is too large or too slow, or {@code done}. */
  static void receive(
      RoutingContext request, long limit, String setting, Promise<Void> done, Handler<Buffer> to) {
    HttpServerRequest http = request.request();
    AtomicLong received = new AtomicLong();
    AtomicLong due = new AtomicLong(PACE_KIB << 10);
    long timer =
        request
            .vertx()
            .setPeriodic(
                PACE_SECONDS * 1000L,
                tick -> {
                  if (received.get() < due.getAndSet(received.get() + (PACE_KIB << 10))) {
                    String pace = PACE_KIB + " KiB in " + PACE_SECONDS + " s.";
                    done.tryFail(new Refusal(408, "The body came at less than " + pace));
                  }
                });
    done.future()
        .onComplete(
            ended -> {
              request.vertx().cancelTimer(timer);
              if (!http.isEnded()) {
                http.handler(null);
              }
            });
    if (request.response().closed()) {
      done.tryFail(brokeOff());
      return;
    }
    http.exceptionHandler(broken -> done.tryFail(brokeOff()))
        .endHandler(end -> done.tryComplete())
        .handler(
            chunk -> {
              if (received.addAndGet(chunk.length()) > limit) {
                done.tryFail(tooLarge(limit, setting));
              } else if (!done.future().isComplete()) {
                to.handle(chunk);
              }
            })
        .resume();
  }

  private static Refusal brokeOff() {
    return new Refusal(400, "The body broke off.");
  }

  /** The body that an application's own BodyHandler has read. */
  private Future<JsonObject> readEarlier(RoutingContext request) {
    Buffer body = request.body().buffer();
    if (body == null && request.request().bytesRead() > 0) {
      throw new Refusal(
          500, "An earlier handler let the body go by. It must pause the request while it waits.");
    } else if (body != null && body.length() > maxBytes) {
      throw tooLarge(maxBytes, SETTING);
    }
    return Future.succeededFuture(body == null ? new JsonObject() : parse(body));
  }

  /** Refuses a body that is declared too large before it is sent, and asks for any other. */
  static void admit(HttpServerRequest request, long limit, String setting) {
    String declared = request.getHeader("Content-Length");
    if (declared != null && Long.parseLong(declared.strip()) > limit) {
      throw tooLarge(limit, setting);
    } else if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
      request.response().writeContinue();
    }
  }

  private static Refusal tooLarge(long limit, String setting) {
    return new Refusal(413, "The body is over the limit of " + limit + " bytes (" + setting + ").");
  }

  private static JsonObject parse(Buffer body) {
    try {
      if (body.length() == 0) {
        return new JsonObject();
      } else if (Json.decodeValue(body) instanceof JsonObject object) {
        return object;
      }
    } catch (DecodeException e) {
      throw new Refusal(
          400,
          "The body is not valid JSON: "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
    throw new Refusal(400, "The body must be a JSON object.");
  }
}
