package dev.filbert.s3;

import dev.filbert.io.fs.Draft;
import dev.filbert.io.fs.Entry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a folder's objects by a draft's, under a {@link Marker}. The marker keeps readers and
 * other writers out, and passes to another writer only once the draft's lease has run out.
 */
final class Commit {
  private final Address target;
  private final LeasedFolder draft;
  private final Marker marker;
  private final String success;

  /** Whether the folder was already half committed when this commit took the marker. */
  private boolean repairs;

  /** The versions of what the folder held, from the moment when this commit may change it. */
  private @Nullable Map<String, String> old;

  Commit(Address target, LeasedFolder draft, boolean overwrite) {
    this.target = target;
    this.draft = draft;
    marker = new Marker(draft.address.name(), overwrite);
    success = target.child(Draft.SUCCESS).toString();
  }

  /** Refuses a target that holds anything but the remains of a first commit. */
  static void requireFree(Address target) throws IOException {
    Marker unfinished = Marker.in(target);
    if (unfinished == null ? holdsData(target) : unfinished.overwrites()) {
      throw Draft.alreadyExists(target);
    }
  }

  static boolean holdsData(Address target) throws IOException {
    return content(target).keySet().stream()
        .anyMatch(it -> !it.contains("/" + S3Draft.STAGING + "/"));
  }

  /** Publishes staged objects at new addresses, with this text in the sign of success. */
  void run(Map<Address, Entry> files, long copyBytes, String write) throws IOException {
    takeMarker();
    if (!marker.overwrites() && !repairs && holdsData(target)) {
      throw Draft.alreadyExists(target);
    }
    old = content(target);
    // For other tools, which know only this sign.
    Store.delete(Address.of(success));
    Map<String, String> copies = new ConcurrentHashMap<>();
    Transfers.forEach(
        files.entrySet(),
        it ->
            copies.put(
                it.getKey().toString(), Multipart.copy(it.getValue(), it.getKey(), copyBytes)));

    Map<String, String> now = content(target);
    if (!now.entrySet().containsAll(copies.entrySet()) || !marker.equals(Marker.in(target))) {
      throw new IOException("Cannot commit " + target + ": another writer has changed it");
    }
    Store.delete(now.keySet().stream().filter(it -> !copies.containsKey(it)).toList());
    if (repairs) {
      Multipart.abortBelow(target, upload -> true);
    }
    end(write);
  }

  private void takeMarker() throws IOException {
    Address at = target.child(Marker.NAME);
    while (true) {
      if (!marker.overwrites()) {
        requireFree(target);
      }
      Entry stored = Store.head(at);
      Marker other = stored == null ? null : Marker.in(target);
      Address theirs = other == null ? null : draft.address.parent().child(other.draft());
      if (theirs == null || draft.isAbandoned(theirs, false)) {
        repairs = theirs != null;
        if (Store.putIf(at, stored, marker.bytes())) {
          if (theirs != null) {
            // Should its writer wake, it has nothing left to copy.
            LeasedFolder.remove(theirs);
          }
          return;
        }
      }
      Transfers.pause(draft.interval().dividedBy(10));
    }
  }

  private void end(@Nullable String sign) throws IOException {
    if (sign != null) {
      Store.put(Address.of(success), sign.getBytes(StandardCharsets.UTF_8));
    }
    if (!marker.equals(Marker.in(target))) {
      throw new IOException("Cannot commit " + target + ": another writer has taken over");
    }
    Store.delete(target.child(Marker.NAME));
  }

  /** Puts the folder back after a failure, unless old data has gone. Says whether it could. */
  boolean undo() throws IOException {
    if (!marker.equals(Marker.in(target))) {
      return true;
    } else if (repairs) {
      return false;
    }
    Map<String, String> before = old;
    if (before != null) {
      Map<String, String> now = content(target);
      now.compute(success, (location, version) -> before.get(location));
      if (!now.entrySet().containsAll(before.entrySet())) {
        return false;
      }
      now.put(success, "");
      Store.delete(now.keySet().stream().filter(it -> !before.containsKey(it)).toList());
    }
    end(before != null && before.containsKey(success) ? "" : null);
    return true;
  }

  /** The versions of the objects in a folder. */
  private static Map<String, String> content(Address folder) throws IOException {
    Map<String, String> versions = new HashMap<>();
    for (Entry file : Store.below(folder)) {
      if (S3FileSystem.isFile(file)) {
        versions.put(file.location, file.version);
      }
    }
    versions.remove(folder.child(Marker.NAME).toString());
    return versions;
  }
}
