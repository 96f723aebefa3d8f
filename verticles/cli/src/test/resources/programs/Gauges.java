import com.hazelcast.core.Hazelcast;
import com.hazelcast.map.IMap;
import com.hazelcast.multimap.MultiMap;
import dev.filbert.*;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.lang.management.*;
import java.nio.file.*;

/** Reports what the node that hosts this run holds. */
public class Gauges implements Program {
  @Override
  public Future<?> execute(Run run, JsonObject args) throws Exception {
    System.gc();
    System.gc();
    long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    long direct = 0;
    for (var pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
      direct += pool.getMemoryUsed();
    }
    direct += Math.max(0, io.netty.util.internal.PlatformDependent.usedDirectMemory());
    long metaspace = 0;
    for (var pool : ManagementFactory.getMemoryPoolMXBeans()) {
      metaspace += pool.getName().equals("Metaspace") ? pool.getUsage().getUsed() : 0;
    }
    long entries = 0;
    for (var member : Hazelcast.getAllHazelcastInstances()) {
      for (var object : member.getDistributedObjects()) {
        entries += 1 + (object instanceof IMap<?, ?> map ? map.size() : 0);
        entries += object instanceof MultiMap<?, ?> map ? map.size() : 0;
      }
    }
    long disk;
    try (var files = Files.walk(Path.of(System.getProperty("java.io.tmpdir")))) {
      disk = files.mapToLong(file -> file.toFile().length()).sum();
    }
    var system =
        (com.sun.management.UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return Future.succeededFuture(
        new JsonObject()
            .put("HEAP_KIB", heap >> 10)
            .put("DIRECT_KIB", direct >> 10)
            .put("METASPACE_KIB", metaspace >> 10)
            .put("THREADS", ManagementFactory.getThreadMXBean().getThreadCount())
            .put("DESCRIPTORS", system.getOpenFileDescriptorCount())
            .put("DISK_KIB", disk >> 10)
            .put("MAP_ENTRIES", entries));
  }
}
