import dev.filbert.*;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.nio.file.*;
import org.slf4j.LoggerFactory;

/** Logs in every way. It fails unless the file "open" exists, and can log without end. */
public class Chatty implements Program {
  @Override
  public Future<?> execute(Run run, JsonObject args) {
    boolean open = Files.exists(Path.of(args.getString("folder"), "open"));
    boolean flood = args.containsKey("flood");
    System.out.println("start, open=" + open + " jdbc:postgresql://db/x?password=hunter2");
    return run.range(0, 1, 1)
        .mapAsync(
            1,
            n -> {
              int attempt = TaskContext.get().attemptNumber();
              for (long i = 0; flood && !TaskContext.get().isKilled(); i++) {
                System.out.println("flood " + i);
              }
              LoggerFactory.getLogger("shop.Orders").info("attempt {}", attempt);
              System.err.print("no line break, swordfish \033[2J");
              if (attempt == 0) {
                throw new IllegalStateException("once");
              }
              return TaskContext.get().vertx().timer(1).andThen(due -> System.out.println("timer"));
            })
        .count()
        .map(
            count -> {
              LoggerFactory.getLogger("shop.Orders").warn("counted", new Exception("why"));
              return count / (open ? 1 : 0);
            });
  }
}
