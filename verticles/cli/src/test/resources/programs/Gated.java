import dev.filbert.*;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.nio.file.*;

/** Its last task makes the file "started" in a folder, and waits there for the file "open". */
public class Gated implements Program {
  @Override
  public Future<?> execute(Run run, JsonObject args) {
    String folder = args.getString("folder");
    return run.range(0, 4, 4)
        .map(
            n -> {
              if (n == 3) {
                Files.writeString(Path.of(folder, "started"), "");
                while (!Files.exists(Path.of(folder, "open"))) {
                  Thread.sleep(20);
                }
              }
              return n;
            })
        .reduce(Long::sum);
  }
}
