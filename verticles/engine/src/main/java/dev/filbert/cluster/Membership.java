package dev.filbert.cluster;

import com.hazelcast.cluster.Member;
import com.hazelcast.cluster.MembershipEvent;
import com.hazelcast.cluster.MembershipListener;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.core.LifecycleEvent.LifecycleState;
import com.hazelcast.core.LifecycleListener;
import dev.filbert.transport.Members;
import dev.filbert.transport.Wire;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.spi.cluster.NodeInfo;
import io.vertx.core.spi.cluster.RegistrationInfo;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;

/** Keeps {@link Members} as Hazelcast sees them, and this node findable by the others. */
final class Membership implements MembershipListener, LifecycleListener {
  private final Vertx vertx;
  private final HazelcastClusterManager manager;
  private final HazelcastInstance hazelcast;
  private final Members members;
  private final UUID membershipListener;
  private final UUID lifecycleListener;
  private final AtomicBoolean checking = new AtomicBoolean();
  private volatile long timer = -1;
  private boolean merging;

  Membership(Vertx vertx, HazelcastClusterManager manager) {
    this.vertx = vertx;
    this.manager = manager;
    hazelcast = manager.getHazelcastInstance();
    members = new Members(manager.getNodeId());
    // Vert.x's own node listener is skipped when the last data member dies.
    membershipListener = hazelcast.getCluster().addMembershipListener(this);
    lifecycleListener = hazelcast.getLifecycleService().addLifecycleListener(this);
    refresh();
  }

  Members members() {
    return members;
  }

  /**
   * Checks from now on that the cluster's maps still say how to reach this node. They forget that
   * when all their data members die, and a clean-up may come late and undo a merge's repair.
   */
  void stayFindable(Duration interval) {
    timer = vertx.setPeriodic(interval.toMillis(), id -> checkFindable());
  }

  void close() {
    vertx.cancelTimer(timer);
    if (hazelcast.getLifecycleService().isRunning()) {
      hazelcast.getCluster().removeMembershipListener(membershipListener);
      hazelcast.getLifecycleService().removeLifecycleListener(lifecycleListener);
    }
  }

  @Override
  public void memberAdded(MembershipEvent event) {
    refresh();
  }

  @Override
  public void memberRemoved(MembershipEvent event) {
    refresh();
  }

  @Override
  public synchronized void stateChanged(LifecycleEvent event) {
    merging = event.getState() == LifecycleState.MERGING;
    refresh();
  }

  private synchronized void refresh() {
    boolean running = hazelcast.getLifecycleService().isRunning();
    members.update(running ? manager.getNodes() : List.of(), merging);
  }

  private void checkFindable() {
    if (!hazelcast.getLifecycleService().isRunning()
        || hazelcast.getCluster().getMembers().stream().allMatch(Member::isLiteMember)
        || !checking.compareAndSet(false, true)) {
      return;
    }
    Promise<NodeInfo> location = Promise.promise();
    Promise<List<RegistrationInfo>> subscriptions = Promise.promise();
    manager.getNodeInfo(members.self(), location);
    manager.getRegistrations(Wire.addressOf(members.self()), subscriptions);
    Future.join(location.future(), subscriptions.future())
        .onComplete(
            found -> {
              checking.set(false);
              List<RegistrationInfo> listed = subscriptions.future().result();
              if (listed != null && (found.failed() || listed.isEmpty())) {
                // This is the one way to have the manager publish its entries again.
                manager.stateChanged(new LifecycleEvent(LifecycleState.MERGED));
              }
            });
  }
}
