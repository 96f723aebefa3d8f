package dev.filbert;

/** Where a persisted dataset's partitions are kept. The least recently used make room first. */
public enum StorageLevel {
  /** As objects. What does not fit is computed again when it is needed. */
  MEMORY_ONLY,
  /** As objects. What does not fit moves to disk. */
  MEMORY_AND_DISK,
  /** As bytes, which are smaller but decoded at each use. What does not fit moves to disk. */
  SERIALIZED,
  /** As compressed bytes on disk. */
  DISK_ONLY
}
