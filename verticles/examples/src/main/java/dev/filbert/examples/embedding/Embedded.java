package dev.filbert.examples.embedding;

import static java.util.Objects.requireNonNull;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.json.JsonObject;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Filbert inside an application's verticle. */
public final class Embedded extends VerticleBase {
  private @Nullable Filbert filbert;

  @Override
  public Future<?> start() {
    FilbertOptions options = new FilbertOptions().setMaster("local[4]");
    return Filbert.start(vertx, options).onSuccess(started -> filbert = started);
  }

  @Override
  public Future<?> stop() {
    return requireNonNull(filbert).close();
  }

  public static Future<Long> countErrors(Filbert filbert, String logs) {
    Run run = filbert.newRun("errors");
    return run.textFile(logs).filter(line -> line.contains("ERROR")).count().eventually(run::close);
  }

  public static Future<Object> sumWithProgress(Filbert filbert, Consumer<String> show) {
    filbert.register("sum", (run, args) -> run.range(0, args.getLong("until")).reduce(Long::sum));
    return filbert
        .submit("sum", JsonObject.of("until", 1_000_000))
        .onSuccess(run -> run.events().handler(event -> show.accept(event.getString("type"))))
        .compose(Run::result);
  }
}
