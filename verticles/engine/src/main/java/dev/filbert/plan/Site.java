package dev.filbert.plan;

import dev.filbert.column.Use;
import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import dev.filbert.shuffle.ShuffleReader;
import dev.filbert.storage.Blob;
import dev.filbert.storage.Frames;
import dev.filbert.table.JoinTable;
import dev.filbert.table.PairInput;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where an operator runs: one partition of one dataset, within an attempt. */
public interface Site extends Thawer {
  int partition();

  /** How many partitions the dataset has. */
  int partitions();

  Workspace workspace();

  /** The records of the dataset's narrow input, from all the partitions that this one reads. */
  <T> Flow<T> input(int index) throws Exception;

  /** The same, with a sieve for the table that it is read from. */
  <T> Flow<T> input(int index, @Nullable Sieve sieve) throws Exception;

  /** What a join above this dataset has given its input. */
  @Nullable Sieve sieve();

  /** This partition's share of the shuffle that a narrow input gathers. */
  ShuffleReader shuffleOfInput(int index) throws Exception;

  /** Every partition's. */
  List<PairInput> wholeShuffleOfInput(int index) throws Exception;

  /** The table of all those pairs, which the executor's attempts share; null if it has no room. */
  @Nullable JoinTable sharedTable(int index) throws Exception;

  /** This partition's share of the dataset's shuffle. */
  ShuffleReader shuffle(int index) throws Exception;

  /**
   * Closes a reader once this partition is done with, even if the attempt goes on to others. The
   * action that it returns does so earlier.
   */
  Runnable closeWithPartition(AutoCloseable reader);

  Frames read(Blob blob);

  /** The records of the dataset's input, which is shared, with at least these of their parts. */
  Flow<Object> sharedInput(Use use);

  /** Keeps records as this partition of a shared dataset, and gives their digest and their size. */
  Flow<Object> share(String fingerprint, Flow<Object> records) throws Exception;

  /** Tells the submitter what this partition held, which must be the same every time. */
  void reportChecksum(long checksum);
}
