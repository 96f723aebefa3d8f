package dev.filbert.io.local;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HoldTest {
  private final FileTime longAgo = FileTime.from(Instant.now().minus(Duration.ofHours(25)));

  private final HeldFolder folders = new HeldFolder("held-", "lock");
  @TempDir Path parent;

  @Test
  void aFreeLockFromAnotherHostCountsOnlyOnceItHasLapsed() throws IOException {
    Path own = folders.create(parent);
    List<String> here = Files.readAllLines(own.resolve("lock"));
    folders.remove(own);
    leave("other-container", here.get(0), "other name");
    leave("before-reboot", "other boot", here.get(1));
    leave("elsewhere", "other boot", "other name");
    Files.setLastModifiedTime(leave("lapsed", "other boot", "other name"), longAgo);

    folders.sweep(parent);

    assertThat(parent.toFile().list()).containsExactly("held-elsewhere");
  }

  @Test
  void aLivingHolderRenewsItsFile() throws IOException {
    Path lock = parent.resolve("lock");
    var hold = new Hold(FileChannel.open(lock, CREATE_NEW, WRITE), Duration.ofMillis(10));
    try {
      Files.setLastModifiedTime(lock, longAgo);
      await().until(() -> Files.getLastModifiedTime(lock).compareTo(longAgo) > 0);
    } finally {
      hold.release();
    }
  }

  private Path leave(String name, String... host) throws IOException {
    Path folder = Files.createDirectory(parent.resolve("held-" + name));
    return Files.write(folder.resolve("lock"), List.of(host));
  }
}
