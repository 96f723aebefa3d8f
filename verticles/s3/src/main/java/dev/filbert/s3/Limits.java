package dev.filbert.s3;

import java.io.Serializable;
import java.time.Duration;

/**
 * Sizes and times, which tests make smaller.
 *
 * @param partBytes the size of every part of an upload but the last
 * @param copyBytes the most that one call copies. S3 allows 5 GB
 * @param patience how long a silent writer counts as alive, and a reader waits for a commit
 */
record Limits(int partBytes, long copyBytes, Duration patience) implements Serializable {
  static final Limits DEFAULT = new Limits(16 << 20, 512 << 20, Duration.ofSeconds(10));
}
