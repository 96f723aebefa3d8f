package dev.filbert.io.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.concurrent.BlockingPool;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A lock on a file. Some mounts keep each host's locks to itself, so the file also names the
 * holder's host, and is written again and again to show the others that the holder lives.
 */
final class Hold {
  static final Duration RENEWAL = Duration.ofHours(1);
  private static final Duration LAPSE = Duration.ofDays(1);

  /** The first is the same in every container of a host, and the second after a reboot. */
  private static final List<String> HOST = List.of(kernels("random/boot_id"), kernels("hostname"));

  private final FileChannel file;
  private final Thread renewer;

  /** Takes over the channel, also if it fails. */
  Hold(FileChannel file, Duration renewal) throws IOException {
    this.file = file;
    renewer = BlockingPool.daemon("filbert-hold", () -> renewEvery(renewal));
    try {
      file.lock();
      sign();
    } catch (IOException e) {
      file.close();
      throw e;
    }
    renewer.start();
  }

  /** Takes the lock if nobody here has it, and tells whether nobody elsewhere has it either. */
  static boolean isAbandoned(FileChannel file, Path path) throws IOException {
    if (file.tryLock() == null) {
      return false;
    }
    List<String> host =
        new String(Channels.newInputStream(file).readNBytes(512), UTF_8).lines().toList();
    return host.isEmpty()
        || host.stream().anyMatch(HOST::contains)
        || System.currentTimeMillis() - Files.getLastModifiedTime(path).toMillis()
            > LAPSE.toMillis();
  }

  void release() throws IOException {
    file.close();
    renewer.interrupt();
  }

  private void sign() throws IOException {
    file.write(ByteBuffer.wrap(String.join("\n", HOST).getBytes(UTF_8)), 0);
  }

  private void renewEvery(Duration renewal) {
    while (file.isOpen()) {
      try {
        Thread.sleep(renewal.toMillis());
        sign();
      } catch (IOException | InterruptedException releasedOrForNow) {
        // There are many more tries before the hold lapses.
      }
    }
  }

  private static String kernels(String fact) {
    try (var in = new FileInputStream("/proc/sys/kernel/" + fact)) {
      return new String(in.readAllBytes(), UTF_8).strip();
    } catch (IOException notLinux) {
      return "unknown";
    }
  }
}
