package dev.filbert.transport;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.MessageCodec;

/** Hands a body to a consumer of the same Vert.x as it is. Nothing can cross the wire with it. */
final class ByReference implements MessageCodec<Object, Object> {
  static final String NAME = "filbert.by-reference";

  private ByReference() {}

  static synchronized void register(EventBus bus) {
    try {
      bus.registerCodec(new ByReference());
    } catch (IllegalStateException alreadyRegistered) {
      // The codec has no state, so every Filbert on this bus can use the first one's.
    }
  }

  @Override
  public Object transform(Object body) {
    return body;
  }

  @Override
  public void encodeToWire(Buffer buffer, Object body) {
    throw new UnsupportedOperationException(NAME + " is for local delivery");
  }

  @Override
  public Object decodeFromWire(int position, Buffer buffer) {
    throw new UnsupportedOperationException(NAME + " is for local delivery");
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public byte systemCodecID() {
    return -1;
  }
}
