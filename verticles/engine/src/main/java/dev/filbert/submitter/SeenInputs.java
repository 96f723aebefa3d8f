package dev.filbert.submitter;

import dev.filbert.lineage.Fingerprint;
import dev.filbert.lineage.Lineage;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * The inputs that a try has planned. Before the run commits over one, its listing is pinned, so
 * that a later try does not read at that point what the run wrote only afterwards. It blocks.
 */
final class SeenInputs {
  /** How many are kept in mind. */
  private static final int LATEST = 256;

  private record Pin(String write, Planner.Splits splits) {}

  private static final class Seen {
    final InputVersion version;
    final String key;
    final Planner.@Nullable Splits splits;
    @Nullable String pinnedBy;

    Seen(InputVersion version, String key, Planner.@Nullable Splits splits) {
      this.version = version;
      this.key = key;
      this.splits = splits;
    }
  }

  private final Resumption resumption;
  private final Deque<Seen> latest = new ConcurrentLinkedDeque<>();

  SeenInputs(Resumption resumption) {
    this.resumption = resumption;
  }

  Planner.Splits split(Lineage.Read read, Callable<Planner.Splits> anew) throws Exception {
    Fingerprint source =
        resumption.actions.fingerprints.of(
            read.call(), List.of(), read.source(), read.partitions());
    String key = resumption.nextKey("input", source.hash());
    Pin pin = resumption.recall(key);
    Planner.Splits splits = pin == null ? anew.call() : pin.splits;
    InputVersion version = splits.version();
    if (version != null) {
      // Splits that hold a broadcast or an accumulator name it by an id of this try.
      var seen = new Seen(version, key, read.call().captured().isEmpty() ? splits : null);
      seen.pinnedBy = pin == null ? null : pin.write;
      add(seen);
    }
    return splits;
  }

  /** This alone does not block. */
  void add(InputVersion checkpoint) {
    add(new Seen(checkpoint, "", null));
  }

  List<InputVersion> versions() {
    return latest.stream().map(seen -> seen.version).toList();
  }

  synchronized void pin(String destination, String write) {
    for (Seen seen : latest) {
      if (seen.pinnedBy == null
          && seen.splits != null
          && seen.version.listing().stream()
              .anyMatch(file -> (file + "/").startsWith(destination + "/"))
          && resumption.record(seen.key, new Pin(write, seen.splits))) {
        seen.pinnedBy = write;
      }
    }
  }

  /** The write has not happened, so the next try reads what is there. */
  synchronized void unpin(String write) {
    for (Seen seen : latest) {
      if (write.equals(seen.pinnedBy)) {
        resumption.memory.note(seen.key, resumption.run.codec().encode(null));
        seen.pinnedBy = null;
      }
    }
  }

  private void add(Seen seen) {
    latest.add(seen);
    if (latest.size() > LATEST) {
      latest.poll();
    }
  }
}
