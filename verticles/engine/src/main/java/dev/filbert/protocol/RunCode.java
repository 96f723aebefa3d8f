package dev.filbert.protocol;

import dev.filbert.storage.Blob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an executor needs before it can decode a run's tasks.
 *
 * @param loader the submitter's own class loader under a local master, and otherwise null
 */
public record RunCode(
    List<ShippedFile> jars, List<ShippedFile> files, @Nullable ClassLoader loader) {
  public record ShippedFile(String name, Blob content) {}
}
