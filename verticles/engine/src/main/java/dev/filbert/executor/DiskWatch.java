package dev.filbert.executor;

import dev.filbert.protocol.FromExecutor.DiskChecked;
import dev.filbert.storage.Storage;
import io.vertx.core.Future;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Probes an executor's scratch folder, and reports each change. */
final class DiskWatch {
  /** A disk that works is probed at one in this many heartbeats, and a faulty one at each. */
  private static final int BEATS_PER_PROBE = 10;

  private final Storage storage;
  private final Consumer<DiskChecked> report;
  private Future<?> probing = Future.succeededFuture();
  private volatile @Nullable String fault;
  private long beats;

  /** {@code report} is called on any thread. */
  DiskWatch(Storage storage, Consumer<DiskChecked> report) {
    this.storage = storage;
    this.report = report;
  }

  @Nullable String fault() {
    return fault;
  }

  void heartbeat() {
    // A disk that hangs takes one of the storage's threads, and no more.
    if ((++beats % BEATS_PER_PROBE == 0 || fault != null) && probing.isComplete()) {
      probing = storage.pool().call(this::check);
    }
  }

  /** Tells whether the disk works. Blocks. */
  synchronized boolean check() {
    String found = storage.shelf().scratch().probe();
    if (!Objects.equals(found, fault)) {
      fault = found;
      report.accept(new DiskChecked(found));
      LoggerFactory.getLogger(DiskWatch.class)
          .warn("{}.", found != null ? found : "The work folder can be written again");
    }
    return found == null;
  }
}
