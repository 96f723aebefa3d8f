package dev.filbert.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import dev.filbert.master.Waits;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.SharedMap;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HazelcastFabricTest {
  private static final byte[] ONE = "first value".getBytes(StandardCharsets.UTF_8);
  private static final byte[] TWO = "second value".getBytes(StandardCharsets.UTF_8);

  @RegisterExtension final TestMembers cluster = new TestMembers();

  @Test
  void valuesAreSealedWithTheirKeyAndSharedByAllMembers() throws InterruptedException {
    ClusterMember a = cluster.add();
    SharedMap writer = cluster.fabric(a).registry();
    SharedMap reader = cluster.fabric(cluster.add(ClusterMember.Kind.GUEST)).registry();
    IMap<String, Object> raw = TestMembers.hazelcastOf(a.vertx()).getMap("filbert.registry");

    assertThat(writer.putIfAbsent("key", ONE).join()).isEmpty();
    assertThat(reader.putIfAbsent("key", TWO).join()).contains(ONE);
    assertThat(new String((byte[]) raw.get("key"), StandardCharsets.ISO_8859_1))
        .doesNotContain("value");

    raw.put("moved", raw.get("key"));
    raw.put("planted", "text");
    assertThat(reader.get("moved").join()).isEmpty();
    assertThat(reader.get("planted").join()).isEmpty();
    assertThat(reader.putIfAbsent("planted", TWO).join()).isEmpty();

    reader.deleteIf(key -> !key.equals("planted")).join();
    assertThat(writer.keys().join()).containsExactly("planted");
    assertThat(writer.get("planted").join()).contains(TWO);
  }

  @Test
  void aCrashLosesChunksButNoTrackerEntry() throws InterruptedException {
    Fabric survivor = cluster.fabric(cluster.add());
    ClusterMember doomed = cluster.add();
    var partitions = TestMembers.hazelcastOf(doomed.vertx()).getPartitionService();
    Waits.until(
        "the migration",
        () ->
            partitions.isClusterSafe()
                && partitions.getPartitions().stream().anyMatch(p -> p.getOwner().localMember()));
    List<String> keys = IntStream.range(0, 100).mapToObj(Integer::toString).toList();
    keys.forEach(key -> survivor.tracker().put(key, ONE).join());
    keys.forEach(key -> survivor.chunks().put(key, ONE).join());

    cluster.crash(doomed);

    assertThat(keys).allMatch(key -> survivor.tracker().get(key).join().isPresent());
    assertThat(keys).anyMatch(key -> survivor.chunks().get(key).join().isEmpty());
  }

  @Test
  void hazelcastDeserialisesExceptionsButNoOtherJavaObject() throws InterruptedException {
    IMap<String, Object> raw = TestMembers.hazelcastOf(cluster.add().vertx()).getMap("any");
    raw.set("exception", new IllegalStateException("retry"));
    raw.set("object", new Random(1));

    assertThat(raw.get("exception")).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> raw.get("object"))
        .isInstanceOfAny(SecurityException.class, HazelcastSerializationException.class)
        .hasMessageContaining("java.util.Random");
  }
}
