package dev.filbert.shuffle;

import dev.filbert.storage.Block;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The sizes of a block's buckets that are not empty. Each is a byte other than 0, on a scale whose
 * steps are 12% apart. A bucket that follows an empty one has its number first, as an int, which
 * starts with a 0.
 */
public final class BucketSizes {
  private static final double STEP = 1.12;

  interface Visitor {
    void visit(int bucket, byte size);
  }

  private BucketSizes() {}

  public static byte compress(long bytes) {
    double steps = Math.ceil(StrictMath.log((double) bytes) / StrictMath.log(STEP));
    return (byte) Math.min(255, (int) steps + 1);
  }

  public static long expand(byte size) {
    return (long) StrictMath.pow(STEP, Byte.toUnsignedInt(size) - 1);
  }

  static byte[] of(Block block) {
    var sizes = ByteBuffer.allocate((1 + Integer.BYTES) * block.nextPiece());
    for (int next = 0, bucket; (bucket = block.nextFilled(next)) >= 0; next = bucket + 1) {
      if (bucket != next) {
        sizes.putInt(bucket);
      }
      sizes.put(compress(block.size(bucket)));
    }
    return Arrays.copyOf(sizes.array(), sizes.position());
  }

  static void forEach(byte[] encoded, Visitor visitor) {
    var sizes = ByteBuffer.wrap(encoded);
    for (int bucket = 0; sizes.hasRemaining(); bucket++) {
      bucket = encoded[sizes.position()] == 0 ? sizes.getInt() : bucket;
      visitor.visit(bucket, sizes.get());
    }
  }
}
