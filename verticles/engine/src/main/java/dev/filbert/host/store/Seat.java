package dev.filbert.host.store;

import dev.filbert.cluster.Secrets;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * One of the numbered folders in {@code state-dir/runs}, held by a file lock that ends with the
 * process. It is what a node is known by after a restart: the node takes the free one that was last
 * used at its address, or else any free one, so that no history is stranded, or else a new one.
 */
record Seat(Path folder, FileChannel lock) {
  /** Opening and closing a lock's file a second time would release the lock. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  static Seat take(Path stateDir, String address) throws IOException {
    Path runs = stateDir.resolve("runs");
    Secrets.createOwnersFolder(runs);
    runs = runs.toRealPath();
    List<Path> folders = new ArrayList<>();
    try (Stream<Path> existing = Files.list(runs)) {
      existing.filter(Files::isDirectory).sorted().forEach(folders::add);
    }
    folders.sort(Comparator.comparing(folder -> !wasAt(folder, address)));
    for (int next = 0; ; next++) {
      Path folder =
          next < folders.size()
              ? folders.get(next)
              : runs.resolve("" + (next - folders.size() + 1));
      if (HELD_HERE.add(folder)) {
        Seat seat = null;
        try {
          Secrets.createOwnersFolder(folder);
          Secrets.createOwnersFile(folder.resolve("lock"));
          seat =
              new Seat(folder, FileChannel.open(folder.resolve("lock"), StandardOpenOption.WRITE));
          if (seat.lock.tryLock() != null) {
            Secrets.createOwnersFile(folder.resolve("address"));
            Files.writeString(folder.resolve("address"), address);
            return seat;
          }
        } catch (IOException e) {
          HELD_HERE.remove(folder);
          if (seat != null) {
            seat.lock.close();
          }
          throw e;
        }
        seat.leave();
      }
    }
  }

  Path database() {
    return folder.resolve("runs.db");
  }

  void leave() throws IOException {
    lock.close();
    HELD_HERE.remove(folder);
  }

  private static boolean wasAt(Path folder, String address) {
    try {
      return Files.readString(folder.resolve("address")).equals(address);
    } catch (IOException neverUsed) {
      return false;
    }
  }
}
