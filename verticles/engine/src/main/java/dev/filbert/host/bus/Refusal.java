package dev.filbert.host.bus;

import dev.filbert.host.journal.Clip;
import dev.filbert.host.store.StoreFailure;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.slf4j.LoggerFactory;

/** Why a request is not served, with the HTTP status that is also its failure code on the bus. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;

  public Refusal(int status, String message) {
    super(Clip.DETAIL.of(message), null, false, false);
    this.status = status;
  }

  /** What a caller is told about any failure. */
  public static Refusal of(Throwable failure) {
    if (failure instanceof Refusal refusal) {
      return refusal;
    } else if (failure instanceof IllegalArgumentException) {
      return new Refusal(400, String.valueOf(failure.getMessage()));
    } else if (failure instanceof StoreFailure store) {
      return new Refusal(store.isFull() ? 507 : 503, String.valueOf(store.getMessage()));
    } else if (failure instanceof Unreachable) {
      return new Refusal(503, String.valueOf(failure.getMessage()));
    } else if (failure instanceof RejectedExecutionException
        || failure instanceof CancellationException
        || failure instanceof TimeoutException) {
      return new Refusal(503, "The node is stopping, or the cluster does not answer. Try again.");
    }
    LoggerFactory.getLogger(Refusal.class).error("A request failed.", failure);
    return new Refusal(500, failure.toString());
  }

  static Refusal noRun(String id) {
    return new Refusal(404, "There is no run '" + Clip.NAME.of(id) + "'. It may have expired.");
  }

  public int status() {
    return status;
  }

  public String detail() {
    return String.valueOf(getMessage());
  }
}
