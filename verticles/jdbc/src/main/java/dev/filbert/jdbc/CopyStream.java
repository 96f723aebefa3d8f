package dev.filbert.jdbc;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The data of PostgreSQL's COPY, made from rows as it is read. */
abstract class CopyStream extends InputStream {
  private static final int CHUNK_BYTES = 60_000;

  private final Iterator<@Nullable Object[]> rows;
  private ByteBuffer chunk = ByteBuffer.allocate(2 * CHUNK_BYTES);
  private int sent;

  CopyStream(Iterator<@Nullable Object[]> rows) {
    this.rows = rows;
  }

  /** The format's name in SQL. */
  abstract String format();

  abstract void write(@Nullable Object[] row);

  /** Where to write, with room for so many bytes. */
  final ByteBuffer room(int bytes) {
    if (chunk.remaining() < bytes) {
      chunk = ByteBuffer.allocate(chunk.position() + bytes + CHUNK_BYTES).put(chunk.flip());
    }
    return chunk;
  }

  @Override
  public final int read() {
    var one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public final int read(byte[] into, int offset, int length) {
    if (sent == chunk.position()) {
      chunk.clear();
      sent = 0;
      while (chunk.position() < CHUNK_BYTES && rows.hasNext()) {
        write(rows.next());
      }
    }
    int count = Math.min(length, chunk.position() - sent);
    chunk.get(sent, into, offset, count);
    sent += count;
    return sent == 0 && length > 0 ? -1 : count;
  }
}
