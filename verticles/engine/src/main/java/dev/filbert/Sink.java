package dev.filbert;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Somewhere to write records, for {@link Dataset#write}. */
@FunctionalInterface
public interface Sink<T> extends Serializable {
  /**
   * Checks the destination and prepares one job's output. It is called on the submitter before any
   * task starts, and may block.
   *
   * @param inputs the files that the job reads
   */
  Output<T, ?> open(List<Path> inputs) throws Exception;

  /**
   * A sink that stores a write's id in the same commit as its records, so that a {@linkplain
   * Program#resumable resumable} run which dies during the commit can go on. With any other sink,
   * such a run fails.
   */
  interface Resumable<T> extends Sink<T> {
    /** Where it writes, in text that is the same in every try. It has no secret, and no I/O. */
    String destination();

    /** Like {@link #open(List)}. The commit must fail if the id's name is stored already. */
    Output<T, ?> open(List<Path> inputs, WriteId id) throws Exception;

    /**
     * Stops lower tries from committing this write, as far as the store allows, and then tells
     * whether any try has. It may block.
     */
    boolean takeOver(WriteId id) throws Exception;

    /**
     * Whether the destination is known not to exist. A run then fails, rather than go on as if an
     * earlier try's output were there. It may block.
     */
    default boolean isMissing() throws Exception {
      return false;
    }
  }

  /**
   * One job's output. Several attempts may write the same partition, so each must write somewhere
   * of its own (see {@link TaskContext#attemptId}) and stay unseen until the commit.
   *
   * @param <R> a receipt that says where an attempt wrote
   */
  interface Output<T, R> extends Serializable {
    /** Writes one partition, on a task's thread, in a copy of this object. */
    R write(Iterator<T> records) throws Exception;

    /**
     * For an output that must see all records before it can write any. What it returns is given the
     * records again, and commits in its place; {@link #abort} is still called on this one.
     *
     * @return null if there is no further pass
     */
    default @Nullable Output<T, ?> nextPass(List<R> receipts) {
      return null;
    }

    /** Publishes the winning attempts, given in partition order, and discards any others. */
    void commit(List<R> receipts) throws Exception;

    /** Discards everything, after the job or the commit has failed. */
    void abort() throws Exception;
  }
}
