package dev.filbert.transport;

import io.vertx.core.Context;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The cluster's nodes, as the cluster manager last reported them. Thread-safe. */
public final class Members {
  private final String self;
  private final List<Consumer<List<String>>> listeners = new CopyOnWriteArrayList<>();
  private volatile Set<String> nodes;
  private volatile boolean merging;

  public Members(String self) {
    this.self = self;
    nodes = Set.of(self);
  }

  public String self() {
    return self;
  }

  /** The nodes' ids, oldest first. */
  public Set<String> nodes() {
    return nodes;
  }

  /** Takes a new view. While it is {@code merging}, this node is changing over to another. */
  public synchronized void update(List<String> oldestFirst, boolean merging) {
    Set<String> current = new LinkedHashSet<>(oldestFirst);
    current.add(self);
    List<String> left = nodes.stream().filter(node -> !current.contains(node)).toList();
    nodes = Collections.unmodifiableSet(current);
    this.merging = merging;
    listeners.forEach(listener -> listener.accept(left));
  }

  boolean contains(String node) {
    return nodes.contains(node);
  }

  boolean isMerging() {
    return merging;
  }

  /** Tells the listener of each new view, with the nodes that left. Returns what unsubscribes. */
  Runnable onChange(Context context, Consumer<List<String>> listener) {
    AtomicBoolean subscribed = new AtomicBoolean(true);
    Consumer<List<String>> relay =
        left ->
            context.runOnContext(
                turn -> {
                  if (subscribed.get()) {
                    listener.accept(left);
                  }
                });
    listeners.add(relay);
    return () -> {
      subscribed.set(false);
      listeners.remove(relay);
    };
  }
}
