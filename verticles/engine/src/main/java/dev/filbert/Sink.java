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
