package dev.filbert.transport;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** A shared map in this JVM's memory. It keeps the arrays that it is given. */
final class LocalMap implements SharedMap {
  private final Map<String, byte[]> entries = new ConcurrentHashMap<>();

  @Override
  public CompletableFuture<Void> put(String key, byte[] value) {
    entries.put(key, value);
    return completedFuture(null);
  }

  @Override
  public CompletableFuture<Optional<byte[]>> putIfAbsent(String key, byte[] value) {
    return completedFuture(Optional.ofNullable(entries.putIfAbsent(key, value)));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> get(String key) {
    return completedFuture(Optional.ofNullable(entries.get(key)));
  }

  @Override
  public CompletableFuture<Void> delete(String key) {
    entries.remove(key);
    return completedFuture(null);
  }

  @Override
  public CompletableFuture<List<String>> keys() {
    return completedFuture(List.copyOf(entries.keySet()));
  }
}
