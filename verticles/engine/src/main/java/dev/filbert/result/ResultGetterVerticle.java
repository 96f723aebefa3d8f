package dev.filbert.result;

import static java.util.Objects.requireNonNull;

import dev.filbert.Filbert;
import dev.filbert.Program;
import dev.filbert.cluster.FilbertVerticle;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.config.Settings;
import dev.filbert.host.RunHost;
import dev.filbert.host.bus.PublicAddresses;
import dev.filbert.host.program.ProgramShelf;
import dev.filbert.host.store.RunStore;
import dev.filbert.submitter.Submitter;
import dev.filbert.transport.Fabric;
import io.vertx.core.Future;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hosts runs: it submits their jobs, takes their results, executes programs, and serves the public
 * addresses.
 */
public final class ResultGetterVerticle extends FilbertVerticle {
  private record Parts(
      Submitter submitter, RunHost host, ProgramShelf shelf, PublicAddresses addresses) {}

  private static final int THREADS = 4;

  private final BlockingPool pool = BlockingPool.forUserCode("filbert-result-getter", THREADS);
  private volatile @Nullable Parts parts;
  private @Nullable RunStore store;

  /** For deployment by class name, with the settings as its configuration. */
  public ResultGetterVerticle() {}

  public ResultGetterVerticle(Fabric fabric, Settings settings) {
    super(fabric, settings);
  }

  @Override
  protected Future<?> open(Fabric fabric, Settings settings) {
    ClassLoader loader =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), Program.class.getClassLoader());
    Future<@Nullable RunStore> opening =
        RunStore.isAskedFor(settings)
            ? pool.call(context, () -> RunStore.open(settings))
            : Future.succeededFuture();
    return opening
        .compose(
            opened -> {
              store = opened;
              return Submitter.start(context, fabric, settings);
            })
        .compose(
            submitter -> {
              RunHost host = new RunHost(context, submitter, fabric.host(), settings, store);
              ProgramShelf shelf = new ProgramShelf(loader);
              PublicAddresses addresses =
                  new PublicAddresses(
                      context, fabric, settings, submitter, host, shelf, pool, store);
              parts = new Parts(submitter, host, shelf, addresses);
              return addresses.open().mapEmpty();
            })
        .recover(failure -> closeStore().transform(closed -> Future.failedFuture(failure)));
  }

  @Override
  protected Future<?> close() {
    Parts deployed = parts();
    // Watchers hear of the ends that closing causes before the addresses go.
    return deployed
        .host
        .close()
        .eventually(deployed.addresses::stopListening)
        .eventually(deployed.addresses::close)
        .eventually(this::closeStore)
        .andThen(closed -> pool.shutdown());
  }

  private Future<Void> closeStore() {
    RunStore open = store;
    return open == null ? Future.succeededFuture() : pool.run(context, open::close);
  }

  /** Starts no more programs, since the node is about to stop. Any thread may call it. */
  public void drain() {
    parts().host.drain();
  }

  /** The public face of this deployed verticle, whose {@code close()} calls the supplier. */
  public Filbert filbert(Supplier<Future<Void>> close) {
    Parts deployed = parts();
    return new HostedFilbert(context, deployed.host, deployed.shelf, pool, close);
  }

  /** Completes when that many executors have registered. Any thread may call it. */
  public Future<Void> awaitExecutors(int count) {
    return parts().submitter.awaitExecutors(count);
  }

  private Parts parts() {
    return requireNonNull(parts, "The verticle has not been deployed.");
  }
}
