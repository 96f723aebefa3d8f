package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.column.Use;
import dev.filbert.flow.Flow;
import dev.filbert.shuffle.MapOutputWriter;
import dev.filbert.storage.Block;
import org.jspecify.annotations.Nullable;

/**
 * How a map stage writes its pairs, how it combines them first, if it does, and what it keeps of
 * their values.
 */
public record ShuffleWrite(Routing routing, @Nullable Aggregating combining, Use use) {
  /** Writes the pairs into {@code block}. The writer reverts that unless it is committed. */
  public MapOutputWriter run(Flow<Pair<Object, Object>> pairs, Site site, int reducers, Block block)
      throws Exception {
    var writer =
        new MapOutputWriter(site.workspace(), routing.open(reducers, site), reducers, block);
    site.workspace().closeAtEnd(writer);
    writer.writeAll(pairs, use, combining == null ? null : combining.thaw(site));
    return writer;
  }
}
