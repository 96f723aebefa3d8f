package dev.filbert.master;

import dev.filbert.concurrent.BlockingPool;
import dev.filbert.master.MasterPlugin.Invitation;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One place in a {@code local-cluster}: a {@link Worker} process, replaced whenever it dies. */
final class Child {
  private static final long REPLACE_MILLIS = 250;
  private static final long END_MILLIS = 10_000;

  private final List<String> command;
  private final Invitation invitation;
  private final Consumer<String> died;
  private final CountDownLatch killed = new CountDownLatch(1);
  private final Thread keeper = BlockingPool.daemon("filbert-child", this::keep);
  private @Nullable Process process;
  private volatile boolean muted;

  Child(List<String> command, Invitation invitation, Consumer<String> died) {
    this.command = command;
    this.invitation = invitation;
    this.died = died;
  }

  void start() {
    keeper.start();
  }

  /** Stops passing on what the process prints, which would now be about losing its parent. */
  void mute() {
    muted = true;
  }

  synchronized void kill() {
    killed.countDown();
    if (process != null) {
      process.toHandle().destroyForcibly();
    }
  }

  /** Waits until the killed process and its files are gone. */
  void awaitEnd() throws InterruptedException {
    keeper.join(END_MILLIS);
  }

  private void keep() {
    try {
      do {
        try {
          died.accept("An executor's process exited with status " + runOnce() + ".");
        } catch (IOException | RuntimeException | LinkageError e) {
          died.accept(
              "Cannot start an executor's process in "
                  + invitation.settings().workDir()
                  + ": "
                  + e);
        }
        // A death before the cluster is up fails its start, so it needs no replacement.
      } while (invitation.address().toCompletableFuture().isDone()
          && !killed.await(REPLACE_MILLIS, TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      kill();
    }
  }

  private int runOnce() throws IOException, InterruptedException {
    Path parent = Files.createDirectories(invitation.settings().workDir());
    Path folder = Files.createTempDirectory(parent, "filbert-child-");
    try {
      Process running = spawn();
      BlockingPool.daemon("filbert-child-output", () -> copyOutput(running)).start();
      // The pipe stays open: its end tells the child that this JVM is gone.
      Writer input = running.outputWriter(StandardCharsets.UTF_8);
      tell(input, invitation.secret());
      tell(input, Worker.JSON.toString(invitation.settings().with("work-dir", folder).toJson()));
      var unused = invitation.address().thenAccept(address -> tell(input, address));
      return running.waitFor();
    } finally {
      Worker.delete(folder);
    }
  }

  private synchronized Process spawn() throws IOException {
    if (killed.getCount() == 0) {
      throw new IOException("the cluster has closed");
    }
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(ChildCommand.environment());
    process = builder.start();
    return process;
  }

  private void copyOutput(Process running) {
    byte[] buffer = new byte[8192];
    try (InputStream output = running.getInputStream()) {
      for (int count = output.read(buffer); count >= 0; count = output.read(buffer)) {
        if (!muted) {
          System.err.write(buffer, 0, count);
        }
      }
    } catch (IOException childHasDied) {
      // Nothing more can come.
    }
  }

  private static void tell(Writer input, String line) {
    try {
      input.append(line).append('\n').flush();
    } catch (IOException childHasDied) {
      // Its exit status is reported instead.
    }
  }
}
