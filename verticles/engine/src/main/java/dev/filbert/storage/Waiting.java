package dev.filbert.storage;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Lets a thread of Filbert's own wait for the cluster. Each such call has its own deadline. */
public final class Waiting {
  private Waiting() {}

  /** The future's value. Its failure becomes a {@link BlockUnreadableException}. */
  public static <T> T forBlock(CompletableFuture<T> future, String problem) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while fetching");
    } catch (ExecutionException e) {
      throw new BlockUnreadableException(problem, e.getCause());
    }
  }
}
