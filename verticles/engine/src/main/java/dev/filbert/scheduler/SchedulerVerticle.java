package dev.filbert.scheduler;

import static java.util.Objects.requireNonNull;

import dev.filbert.cluster.FilbertVerticle;
import dev.filbert.config.Settings;
import dev.filbert.id.Address;
import dev.filbert.scheduler.Turn.Effect;
import dev.filbert.scheduler.Turn.Event;
import dev.filbert.shuffle.MapOutputTracker;
import dev.filbert.storage.ChunkKeys;
import dev.filbert.transport.Fabric;
import dev.filbert.transport.Message;
import dev.filbert.transport.SchedulerEndpoint;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Schedules the jobs of every run on the cluster's executors. Of several, one leads and the others
 * stand by. It only carries events to the {@link Scheduler}, and that one's effects to the world.
 */
public final class SchedulerVerticle extends FilbertVerticle {
  private @Nullable Carrier carrier;

  /** For deployment by class name on a clustered Vert.x, with settings as its configuration. */
  public SchedulerVerticle() {}

  public SchedulerVerticle(Fabric fabric, Settings settings) {
    super(fabric, settings);
  }

  @Override
  protected Future<?> open(Fabric fabric, Settings settings) {
    Carrier opened = new Carrier(fabric, SchedulerSettings.of(settings, fabric.isLocal()));
    carrier = opened;
    return SchedulerEndpoint.open(context, fabric, settings, opened)
        .andThen(endpoint -> opened.endpoint = endpoint.result());
  }

  @Override
  protected Future<?> close() {
    Carrier closing = requireNonNull(carrier);
    closing.stepDown();
    return requireNonNull(closing.endpoint).close();
  }

  private static Logger log() {
    return LoggerFactory.getLogger(SchedulerVerticle.class);
  }

  private final class Carrier implements SchedulerEndpoint.Listener {
    private static final long NO_TIMER = -1;

    private final Fabric fabric;
    private final SchedulerSettings settings;
    private final MapOutputTracker tracker;
    private @Nullable SchedulerEndpoint endpoint;
    private @Nullable Scheduler core;
    private long timer = NO_TIMER;

    Carrier(Fabric fabric, SchedulerSettings settings) {
      this.fabric = fabric;
      this.settings = settings;
      this.tracker = new MapOutputTracker(fabric.tracker());
    }

    @Override
    public void lead(long term) {
      stepDown();
      core = new Scheduler(term, fabric.nodeId(), settings);
      if (!fabric.isLocal()) {
        cleanUp(tracker.sweepBefore(term));
      }
    }

    @Override
    public void stepDown() {
      Scheduler resigning = core;
      core = null;
      if (resigning != null) {
        perform(resigning.resign());
      }
      if (timer != NO_TIMER) {
        vertx.cancelTimer(timer);
        timer = NO_TIMER;
      }
    }

    @Override
    public void received(Address peer, Message message) {
      handle(new Event.Received(peer, message));
    }

    @Override
    public void lost(Address peer, String reason) {
      handle(new Event.PeerLost(peer, reason));
    }

    private void handle(Event event) {
      Scheduler current = core;
      if (current == null) {
        return;
      }
      try {
        perform(current.handle(event, System.nanoTime()));
      } catch (RuntimeException fault) {
        // Half a turn may have happened, so going on could leave a job waiting for ever.
        log().error("The scheduler failed, and starts afresh.", fault);
        core = current.successor();
        perform(current.abort("The scheduler failed: " + fault));
        return;
      }
      if (timer == NO_TIMER && current.isBusy()) {
        timer = vertx.setTimer(Scheduler.TICK.toMillis(), id -> tick());
      }
    }

    private void tick() {
      timer = NO_TIMER;
      handle(new Event.Tick());
    }

    private void perform(List<Effect> effects) {
      for (Effect effect : effects) {
        if (effect instanceof Effect.Send send) {
          requireNonNull(endpoint).send(send.peer(), send.message());
        } else if (effect instanceof Effect.Publish publish) {
          publish(publish);
        } else if (effect instanceof Effect.Unpublish entry) {
          cleanUp(tracker.remove(entry.shuffle(), entry.epoch()));
        } else if (effect instanceof Effect.Disconnect disconnect) {
          requireNonNull(endpoint).disconnect(disconnect.peer());
        } else if (effect instanceof Effect.SweepChunks sweep) {
          cleanUp(ChunkKeys.sweep(fabric.chunks(), sweep.writer()));
        } else if (effect instanceof Effect.Warn warn) {
          log().warn("{}", warn.text());
        }
      }
    }

    private void publish(Effect.Publish entry) {
      var unused =
          tracker
              .publish(entry.shuffle(), entry.epoch(), entry.statuses())
              .whenComplete(
                  (done, failure) -> context.runOnContext(turn -> published(entry, failure)));
    }

    private void published(Effect.Publish entry, @Nullable Throwable failure) {
      if (core == null) {
        cleanUp(tracker.remove(entry.shuffle(), entry.epoch()));
      } else {
        String cause = failure == null ? null : failure.toString();
        handle(new Event.Published(entry.shuffle(), entry.epoch(), cause));
      }
    }

    /** Nothing waits for a deletion, and one that fails changes no result. */
    private void cleanUp(CompletableFuture<Void> deletion) {
      var unused =
          deletion.whenComplete(
              (done, failure) -> {
                if (failure != null) {
                  log().debug("A shared map's entry could not be deleted.", failure);
                }
              });
    }
  }
}
