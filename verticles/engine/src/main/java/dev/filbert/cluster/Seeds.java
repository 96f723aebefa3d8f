package dev.filbert.cluster;

import com.hazelcast.cluster.MembershipEvent;
import com.hazelcast.cluster.MembershipListener;
import com.hazelcast.config.TcpIpConfig;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a member looks for its cluster, at start and after a split. Hazelcast would remember every
 * member that ever left, and spend five seconds of each search on each that is dead. This remembers
 * only data members: guests come and go, and search for themselves.
 */
final class Seeds extends TcpIpConfig implements MembershipListener {
  private static final long REMEMBER_NANOS = TimeUnit.HOURS.toNanos(1);

  private final List<String> configured;
  private final @Nullable Supplier<String> only;
  private final Map<String, Long> departures = new ConcurrentHashMap<>();

  /** With {@code only}, the member waits to be admitted there, and never founds a cluster. */
  Seeds(List<String> configured, @Nullable Supplier<String> only) {
    this.configured = configured;
    this.only = only;
    setEnabled(true);
    setConnectionTimeoutSeconds(1);
  }

  static String format(com.hazelcast.cluster.Address address) {
    String host = address.getHost();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  @Override
  public List<String> getMembers() {
    forgetOldDepartures();
    return Stream.concat(configured.stream(), departures.keySet().stream()).toList();
  }

  /** Hazelcast asks for this last, so all the rest of its start overlaps the wait. */
  @Override
  public @Nullable String getRequiredMember() {
    return only == null ? null : only.get();
  }

  @Override
  public void memberAdded(MembershipEvent event) {}

  @Override
  public void memberRemoved(MembershipEvent event) {
    forgetOldDepartures();
    if (!event.getMember().isLiteMember()) {
      departures.put(format(event.getMember().getAddress()), System.nanoTime());
    }
  }

  private void forgetOldDepartures() {
    departures.values().removeIf(time -> System.nanoTime() - time > REMEMBER_NANOS);
  }
}
