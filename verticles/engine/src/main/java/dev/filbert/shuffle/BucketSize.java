package dev.filbert.shuffle;

/** A size in one byte, on a scale whose steps are 12% apart. Only an empty bucket is 0. */
public final class BucketSize {
  private static final double STEP = 1.12;

  private BucketSize() {}

  public static byte compress(long bytes) {
    if (bytes == 0) {
      return 0;
    }
    double steps = Math.ceil(StrictMath.log((double) bytes) / StrictMath.log(STEP));
    return (byte) Math.min(255, (int) steps + 1);
  }

  public static long expand(byte code) {
    return code == 0 ? 0 : (long) StrictMath.pow(STEP, Byte.toUnsignedInt(code) - 1);
  }
}
