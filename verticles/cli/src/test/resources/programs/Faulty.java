import dev.filbert.*;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;

public class Faulty implements Program {
  @Override
  public Future<?> execute(Run run, JsonObject args) {
    if (args.containsKey("capture")) {
      Thread thread = Thread.currentThread();
      return run.range(0, 4).map(n -> thread.getName()).count();
    }
    return run.range(0, 4).map(n -> 12 / (n - 3)).count();
  }
}
