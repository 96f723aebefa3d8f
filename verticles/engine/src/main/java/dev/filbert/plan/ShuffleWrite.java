package dev.filbert.plan;

import dev.filbert.Pair;
import dev.filbert.column.Use;
import dev.filbert.flow.Flow;
import dev.filbert.shuffle.MapOutputWriter;
import dev.filbert.storage.Block;
import org.jspecify.annotations.Nullable;

/** How a map stage writes its pairs, and how it combines them first, if it does. */
public record ShuffleWrite(Routing routing, @Nullable Aggregating combining) {
  /** Writes the pairs into {@code block}. The writer reverts that unless it is committed. */
  public MapOutputWriter run(Flow<Pair<Object, Object>> pairs, Site site, int reducers, Block block)
      throws Exception {
    var writer =
        new MapOutputWriter(site.workspace(), routing.open(reducers, site), reducers, block);
    site.workspace().closeAtEnd(writer);
    writer.writeAll(pairs, Use.WHOLE, combining == null ? null : combining.thaw(site));
    return writer;
  }
}
