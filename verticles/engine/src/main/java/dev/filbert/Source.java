package dev.filbert;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Records from outside, for {@link Run#read}. */
@FunctionalInterface
public interface Source<T> extends Serializable {
  /**
   * Cuts the input into partitions. It is called once, on the submitter, by the first action, and
   * may block.
   *
   * @param partitions how many the caller would like
   */
  List<? extends Split<T>> split(int partitions) throws Exception;

  /**
   * The same, for a source whose splits need something to stay open on the submitter, such as a
   * snapshot. This is the method that Filbert calls.
   *
   * @param closeWithRun takes what is to be closed when the run ends
   */
  default List<? extends Split<T>> split(int partitions, Consumer<AutoCloseable> closeWithRun)
      throws Exception {
    return split(partitions);
  }

  /**
   * Text that changes whenever the data does. Without it, nothing that is made from this source is
   * shared, or reused by a resumed run. It is called on the submitter just before {@link #split},
   * and may block.
   */
  default Optional<String> version() throws Exception {
    return Optional.empty();
  }

  /** One partition of a source. It is sent to an executor, and must read the same every time. */
  @FunctionalInterface
  interface Split<T> extends Serializable {
    /** Starts reading, on a task's thread. */
    Records<T> open() throws Exception;

    /** The files that it reads, so that a job cannot overwrite its own input. */
    default List<Path> files() {
      return List.of();
    }
  }

  /** The records of an open split. Filbert closes it, however the attempt ends. */
  interface Records<T> extends Iterator<T>, Closeable {
    /** The bytes read so far, for the attempt's metrics. */
    default long bytesRead() {
      return 0;
    }

    /**
     * A hash of the records so far and their order, for a split that cannot promise to read the
     * same. If two attempts read it to its end and disagree, the later one's job fails.
     */
    default OptionalLong checksum() {
      return OptionalLong.empty();
    }

    @Override
    default void close() throws IOException {}
  }
}
