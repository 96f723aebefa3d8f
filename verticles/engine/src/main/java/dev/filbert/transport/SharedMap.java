package dev.filbert.transport;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Bytes that every node can read. No call blocks its caller, and each has a deadline. A key that
 * was lost with its owner reads as absent.
 */
public interface SharedMap {
  CompletableFuture<Void> put(String key, byte[] value);

  /** Stores the value unless the key has one, which is then returned. */
  CompletableFuture<Optional<byte[]>> putIfAbsent(String key, byte[] value);

  CompletableFuture<Optional<byte[]>> get(String key);

  CompletableFuture<Void> delete(String key);

  /** A snapshot of all keys. It asks every node, so it is for sweeps after a loss. */
  CompletableFuture<List<String>> keys();

  /** Deletes every key that is {@code stale}. */
  default CompletableFuture<Void> deleteIf(Predicate<String> stale) {
    return keys()
        .thenCompose(
            keys ->
                CompletableFuture.allOf(
                    keys.stream()
                        .filter(stale)
                        .map(this::delete)
                        .toArray(CompletableFuture<?>[]::new)));
  }
}
