package dev.filbert.s3;

import dev.filbert.io.fs.Catalog;
import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.Entry;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One pass of a search, which looks for a {@link Marker} in each folder before it looks at the
 * folder's data. A commit that mixed up one pass has its marker found by the next, or has ended, so
 * that the next finds other files. Two passes that agree have therefore seen only whole outputs.
 */
final class WholeOutputs implements Catalog {
  private static final int MIN_PASSES = 4;

  private final Catalog store;
  private final Map<Address, Boolean> signs = new HashMap<>();
  private @Nullable Address marked;

  private WholeOutputs(Catalog store) {
    this.store = store;
  }

  static List<Entry> search(Catalog store, Search search, Duration patience) throws IOException {
    long start = System.nanoTime();
    List<Entry> before = null;
    for (int passes = 1; ; passes++) {
      var pass = new WholeOutputs(store);
      List<Entry> now = search.filesIn(pass);
      String change = before == null ? null : pass.changeBetween(before, now);
      if (pass.marked == null && before != null && change == null) {
        return before;
      } else if (passes >= MIN_PASSES && System.nanoTime() - start > patience.toNanos()) {
        if (pass.marked != null) {
          throw new IOException(
              ("The input %s is half committed: a job is writing it, or died while it did. Try"
                      + " later, or run that job again.")
                  .formatted(pass.marked));
        } else if (change != null) {
          throw new IOException("The input " + change + " keeps changing while it is listed");
        }
      }
      before = pass.marked == null ? now : null;
      if (before == null) {
        Transfers.pause(patience.dividedBy(40));
      }
    }
  }

  /** A file that differs. New files count only in a job's output, so a folder may keep growing. */
  private @Nullable String changeBetween(List<Entry> before, List<Entry> now) throws IOException {
    Map<String, Entry> added = new HashMap<>();
    now.forEach(file -> added.put(file.location, file));
    for (Entry file : before) {
      Entry later = added.remove(file.location);
      if (later == null || !later.version.equals(file.version)) {
        return file.location;
      }
    }
    for (String location : added.keySet()) {
      for (Address folder : Address.of(location).above()) {
        if (before.isEmpty() || holds(folder, Draft.SUCCESS)) {
          return location;
        }
      }
    }
    return null;
  }

  @Override
  public @Nullable Entry find(String location) throws IOException {
    lookAbove(location);
    return store.find(location);
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    lookAbove(folder);
    List<Entry> entries = store.list(folder);
    entries.forEach(this::noteMarker);
    return entries;
  }

  @Override
  public List<Entry> listFiles(String location, Predicate<Entry> wanted) throws IOException {
    lookAbove(location);
    return store.listFiles(
        location,
        entry -> {
          noteMarker(entry);
          return wanted.test(entry);
        });
  }

  private void noteMarker(Entry entry) {
    if (entry.name().equals(Marker.NAME)) {
      marked = Address.of(entry.location).parent();
    }
  }

  private void lookAbove(String location) throws IOException {
    for (Address folder : Address.of(location).above()) {
      marked = holds(folder, Marker.NAME) ? folder : marked;
    }
  }

  private boolean holds(Address folder, String name) throws IOException {
    Address sign = folder.child(name);
    if (!signs.containsKey(sign)) {
      try {
        // No job commits a whole bucket.
        signs.put(sign, !folder.key().isEmpty() && Store.head(sign) != null);
      } catch (Client.Refused e) {
        // A reader's rights may begin further down.
        if (e.status != 403) {
          throw e;
        }
        signs.put(sign, false);
      }
    }
    return signs.getOrDefault(sign, false);
  }
}
