package dev.filbert.submitter;

import dev.filbert.protocol.ExecutorInfo;
import dev.filbert.protocol.ToSubmitter.ClusterState;
import dev.filbert.protocol.ToSubmitter.ExecutorRemoved;
import dev.filbert.protocol.ToSubmitter.ExecutorState;
import dev.filbert.transport.Fabric;
import io.vertx.core.Context;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * The executors that a lost scheduler had, until the next one lists them. No scheduler can report
 * their loss, so this does when their node has left the cluster.
 */
final class StrandedExecutors {
  private final Fabric fabric;
  private final Consumer<ExecutorRemoved> onLoss;
  private final Runnable unsubscribe;
  private final Set<ExecutorInfo> stranded = new LinkedHashSet<>();
  private List<ExecutorState> listed = List.of();

  StrandedExecutors(Context context, Fabric fabric, Consumer<ExecutorRemoved> onLoss) {
    this.fabric = fabric;
    this.onLoss = onLoss;
    unsubscribe = fabric.onNodeLeft(context, node -> reportLosses());
  }

  void listed(ClusterState cluster) {
    listed = cluster.executors();
    if (!stranded.isEmpty()) {
      listed.forEach(executor -> stranded.remove(executor.info()));
    }
  }

  void sessionLost() {
    listed.forEach(executor -> stranded.add(executor.info()));
    listed = List.of();
    reportLosses();
  }

  void close() {
    unsubscribe.run();
  }

  private void reportLosses() {
    for (ExecutorInfo executor : List.copyOf(stranded)) {
      if (!fabric.hasNode(executor.blockServer().node())) {
        stranded.remove(executor);
        String reason = "its node left the cluster, and the scheduler was lost too";
        LoggerFactory.getLogger(StrandedExecutors.class)
            .warn("Lost executor {} on {}: {}", executor.id(), executor.host(), reason);
        onLoss.accept(new ExecutorRemoved(executor, reason));
      }
    }
  }
}
