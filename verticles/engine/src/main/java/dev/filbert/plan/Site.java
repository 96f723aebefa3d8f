package dev.filbert.plan;

import dev.filbert.flow.Flow;
import dev.filbert.flow.Workspace;
import dev.filbert.serial.Frozen;
import dev.filbert.shuffle.ShuffleReader;
import dev.filbert.storage.Blob;
import dev.filbert.storage.Frames;

/** Where an operator runs: one partition of one node, within an attempt. */
public interface Site {
  int partition();

  Workspace workspace();

  /** This attempt's own copy of a function, with its broadcasts and accumulators connected. */
  <T> T thaw(Frozen<T> function);

  /** The records of the node's narrow input, from all the partitions that this one reads. */
  <T> Flow<T> input(int index) throws Exception;

  /** This partition's share of the node's shuffle. */
  ShuffleReader shuffle(int index) throws Exception;

  Frames read(Blob blob);
}
