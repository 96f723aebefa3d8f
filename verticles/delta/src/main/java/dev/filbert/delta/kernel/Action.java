package dev.filbert.delta.kernel;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row of a checkpoint, in the protocol's names. Older writers leave some fields out. */
record Action(
    @Nullable Txn txn,
    @Nullable Add add,
    @Nullable Remove remove,
    @Nullable MetaData metaData,
    @Nullable Protocol protocol,
    @Nullable Domain domainMetadata,
    @Nullable Sidecar sidecar) {

  /** What is read when Kernel asks for no files, which are nearly all of a checkpoint. */
  record Header(
      @Nullable Txn txn,
      @Nullable MetaData metaData,
      @Nullable Protocol protocol,
      @Nullable Domain domainMetadata) {}

  record Txn(String appId, long version, @Nullable Long lastUpdated) {}

  record Add(
      String path,
      Map<String, String> partitionValues,
      long size,
      long modificationTime,
      boolean dataChange,
      @Nullable String stats,
      @Nullable Map<String, String> tags,
      @Nullable Vector deletionVector,
      @Nullable Long baseRowId,
      @Nullable Long defaultRowCommitVersion) {}

  record Remove(
      String path,
      @Nullable Long deletionTimestamp,
      boolean dataChange,
      @Nullable Boolean extendedFileMetadata,
      @Nullable Map<String, String> partitionValues,
      @Nullable Long size,
      @Nullable Vector deletionVector,
      @Nullable Long baseRowId,
      @Nullable Long defaultRowCommitVersion) {}

  record Vector(
      String storageType,
      String pathOrInlineDv,
      @Nullable Integer offset,
      int sizeInBytes,
      long cardinality) {}

  record MetaData(
      String id,
      @Nullable String name,
      @Nullable String description,
      Format format,
      String schemaString,
      List<String> partitionColumns,
      @Nullable Long createdTime,
      Map<String, String> configuration) {}

  record Format(String provider, @Nullable Map<String, String> options) {}

  record Protocol(
      int minReaderVersion,
      int minWriterVersion,
      @Nullable List<String> readerFeatures,
      @Nullable List<String> writerFeatures) {}

  record Domain(String domain, String configuration, boolean removed) {}

  record Sidecar(String path, long sizeInBytes, long modificationTime) {}
}
