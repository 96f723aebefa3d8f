import dev.filbert.*;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** Also prints, and leaves a thread behind, as programs do. */
public class Remainders implements Program {
  record Total(String label, long sum) {}

  @Override
  public List<Parameter> parameters() {
    return List.of(Parameter.optional("below", Parameter.Type.INTEGER, "The limit", 10));
  }

  @Override
  public Future<?> execute(Run run, JsonObject args) {
    System.out.println("chatter");
    var stray = new Thread(() -> new java.util.concurrent.Semaphore(0).acquireUninterruptibly());
    stray.setDaemon(false);
    stray.start();
    return run.range(0, args.getLong("below"))
        .mapToPair(n -> Pair.of(n % 2, n))
        .reduceByKey(Long::sum)
        .sortByKey()
        .map(pair -> new Total(pair.key() == 0 ? "é" : "\033[2J", pair.value()))
        .collect();
  }
}
