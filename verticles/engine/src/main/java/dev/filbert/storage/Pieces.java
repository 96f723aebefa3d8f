package dev.filbert.storage;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4SafeDecompressor;

/**
 * Frames as they are on a disk or a network: in pieces of a bounded size, each with a header of
 * checksum, raw length and stored length. A negative raw length says that the frame goes on.
 */
final class Pieces {
  static final int MAX_SIZE = 128 << 10;
  static final int HEADER = 12;
  private static final int PROBE_SIZE = 1024;

  /** Loaded on first use, since a job that stays in memory never compresses. */
  private static final class Lz4 {
    static final LZ4Compressor COMPRESSOR = LZ4Factory.safeInstance().fastCompressor();
    static final LZ4SafeDecompressor DECOMPRESSOR = LZ4Factory.safeInstance().safeDecompressor();
  }

  private Pieces() {}

  /** Appends one piece to {@code into}. */
  static void pack(
      byte[] raw, int offset, int length, boolean continues, boolean compress, Frame into) {
    int start = into.length();
    int body = into.extend(HEADER + length + length / 128 + 32) + HEADER;
    byte[] out = into.bytes();
    int stored = compress ? compress(raw, offset, length, out, body) : length;
    if (stored >= length) {
      stored = length;
      System.arraycopy(raw, offset, out, body, length);
    }
    ByteBuffer header = ByteBuffer.wrap(out);
    header.putInt(start + 4, continues ? -length : length).putInt(start + 8, stored);
    header.putInt(start, checksum(out, start, stored));
    into.clear();
    into.extend(body + stored);
  }

  /** The length, with its header, of the piece that starts at {@code offset}. */
  static int packedLength(byte[] packed, int offset) {
    int stored = ByteBuffer.wrap(packed).getInt(offset + 8);
    if (stored < 0 || stored > MAX_SIZE) {
      throw damaged();
    }
    return HEADER + stored;
  }

  /**
   * Checks the piece at {@code offset} and appends its content. Tells whether the frame goes on.
   */
  static boolean unpack(byte[] packed, int offset, Frame into) {
    int stored = verify(packed, offset) - HEADER;
    int signedLength = ByteBuffer.wrap(packed).getInt(offset + 4);
    int length = Math.abs(signedLength);
    int at = into.extend(length);
    if (stored == length) {
      System.arraycopy(packed, offset + HEADER, into.bytes(), at, length);
    } else {
      Lz4.DECOMPRESSOR.decompress(packed, offset + HEADER, stored, into.bytes(), at, length);
    }
    return signedLength < 0;
  }

  private static int verify(byte[] packed, int offset) {
    int length = packedLength(packed, offset);
    if (length > packed.length - offset
        || ByteBuffer.wrap(packed).getInt(offset) != checksum(packed, offset, length - HEADER)) {
      throw damaged();
    }
    return length;
  }

  private static int compress(byte[] raw, int offset, int length, byte[] out, int at) {
    // A piece whose start hardly shrinks is not worth the time.
    if (length > PROBE_SIZE
        && Lz4.COMPRESSOR.compress(raw, offset, PROBE_SIZE, out, at) > PROBE_SIZE * 0.9) {
      return length;
    }
    return Lz4.COMPRESSOR.compress(raw, offset, length, out, at);
  }

  private static int checksum(byte[] packed, int offset, int stored) {
    var crc = new CRC32C();
    crc.update(packed, offset + 4, HEADER - 4 + stored);
    return (int) crc.getValue();
  }

  private static BlockUnreadableException damaged() {
    return new BlockUnreadableException("Stored data does not match its checksum", null);
  }
}
