package dev.filbert.cluster;

import com.hazelcast.map.IMap;
import dev.filbert.transport.Seal;
import dev.filbert.transport.SharedMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A Hazelcast map of sealed values. One that does not open under its key reads as absent. */
final class HazelcastMap implements SharedMap {
  private final IMap<String, Object> map;
  private final Seal seal;
  private final Seal.Sealer sealer;
  private final MapCalls calls;

  HazelcastMap(IMap<String, Object> map, String secret, MapCalls calls) {
    this.map = map;
    this.calls = calls;
    seal = new Seal(secret, map.getName());
    sealer = seal.newSealer();
  }

  @Override
  public CompletableFuture<Void> put(String key, byte[] value) {
    return calls.inOrder(key, () -> map.setAsync(key, sealer.seal(key, value)));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> putIfAbsent(String key, byte[] value) {
    return calls.blocking(
        () -> {
          byte[] sealed = sealer.seal(key, value);
          while (true) {
            Object present = map.putIfAbsent(key, sealed);
            // Hazelcast repeats a call whose owner was lost, and may then find its own value.
            if (present == null || Objects.deepEquals(present, sealed)) {
              return Optional.empty();
            }
            Optional<byte[]> opened = open(key, present);
            if (opened.isPresent() || map.replace(key, present, sealed)) {
              return opened;
            }
          }
        });
  }

  @Override
  public CompletableFuture<Optional<byte[]>> get(String key) {
    return calls.inOrder(key, () -> opened(key, map.getAsync(key)));
  }

  @Override
  public CompletableFuture<Void> delete(String key) {
    return calls.inOrder(key, () -> map.deleteAsync(key).thenAccept(existed -> {}));
  }

  @Override
  public CompletableFuture<List<String>> keys() {
    return calls.blocking(() -> List.copyOf(map.keySet()));
  }

  private CompletionStage<Optional<byte[]>> opened(String key, CompletionStage<Object> stored) {
    return stored.thenApplyAsync(value -> open(key, value), calls.laneOf(key));
  }

  private Optional<byte[]> open(String key, @Nullable Object value) {
    return value instanceof byte[] sealed ? seal.open(key, sealed) : Optional.empty();
  }
}
