package dev.filbert.master;

import dev.filbert.config.Settings;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * A way to get executors, found by {@link java.util.ServiceLoader}. For a master that a plug-in
 * claims, Filbert founds a cluster in this JVM, with the scheduler and the result getter, and the
 * plug-in starts the processes that join it. Filbert calls it on plain threads, so it may block.
 */
public interface MasterPlugin {
  /** How its masters are written, for error messages, such as {@code local-cluster[N,C,M]}. */
  String form();

  /**
   * The workers that a master asks for, not yet started, or nothing if it is not this plug-in's.
   *
   * @throws IllegalArgumentException if it is this plug-in's, but wrong
   */
  Optional<Workers> claim(String master);

  /** The processes that run one cluster's executors. */
  interface Workers {
    /** How many executors start waits for. */
    int executors();

    /** The settings of the cluster's first node, given the user's. */
    default Settings adjust(Settings settings) {
      return settings;
    }

    /**
     * Starts the processes, which may run {@link Worker} or {@code filbert node}.
     *
     * @param failed fails a start that is still waiting for its executors
     */
    void start(Invitation invitation, Consumer<String> failed) throws Exception;

    /** The cluster is about to close, which its processes will notice before {@link #stop}. */
    default void prepareToStop() {}

    /** Ends the processes and removes what they left. It also follows a failed start. */
    void stop() throws Exception;
  }

  /**
   * What a process needs to join.
   *
   * @param secret made for this cluster alone; keep it out of logs and command lines
   * @param address completes with the host:port to join once that node is up, so that processes can
   *     start beside it
   */
  record Invitation(Settings settings, String secret, CompletionStage<String> address) {
    @Override
    public String toString() {
      return "Invitation";
    }
  }
}
