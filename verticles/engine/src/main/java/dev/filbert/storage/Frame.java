package dev.filbert.storage;

import java.util.Arrays;

/** A reusable buffer into which a frame is read, piece by piece. */
public final class Frame {
  private byte[] bytes = new byte[0];
  private int length;

  public byte[] bytes() {
    return bytes;
  }

  public int length() {
    return length;
  }

  /** Gives up the room that it has grown beyond its length, for a reader that keeps it. */
  public Frame trimmed() {
    bytes = length < bytes.length ? Arrays.copyOf(bytes, length) : bytes;
    return this;
  }

  void clear() {
    length = 0;
  }

  void wrap(byte[] whole) {
    bytes = whole;
    length = whole.length;
  }

  /** Makes room for a piece, and returns where it goes in {@link #bytes}. */
  int extend(int pieceLength) {
    int start = length;
    length += pieceLength;
    if (length > bytes.length) {
      bytes =
          Arrays.copyOf(
              bytes, (int) Math.min(Integer.MAX_VALUE - 16, Math.max(length, 2L * bytes.length)));
    }
    return start;
  }
}
