import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.LinkedList;
import java.util.List;

/** Does one of the things that a node must outlast, or end over. */
public class Unruly implements Program {
  static final List<byte[]> HOARD = new LinkedList<>();

  @Override
  public Future<?> execute(Run run, JsonObject args) {
    return switch (args.getString("deed")) {
      case "large-result" -> Future.succeededFuture("x".repeat(6 << 20));
      case "close-in-task" -> run.range(0, 1, 1).foreach(n -> TaskContext.get().vertx().close());
      case "close" -> io.vertx.core.Vertx.currentContext().owner().close();
      case "huge-array" -> run.range(0, 1, 1).map(n -> new long[1 << 28].length).collect();
      case "swallow" -> run.range(0, 1, 1).foreach(n -> swallow(() -> HOARD.add(new byte[1 << 30])));
      case "hoard" -> {
        swallow(Unruly::hoard);
        yield Future.succeededFuture();
      }
      case "hang" -> {
        Runtime.getRuntime().addShutdownHook(new Thread(Unruly::hang));
        run.range(0, 1, 1).foreach(n -> hang());
        hang();
        yield Future.succeededFuture();
      }
      default -> Future.succeededFuture(args.getString("deed"));
    };
  }

  static void hoard() {
    while (true) {
      HOARD.add(new byte[50_000]);
    }
  }

  static void swallow(Runnable greedy) {
    try {
      greedy.run();
    } catch (OutOfMemoryError e) {
      // As a library may.
    }
  }

  static void hang() {
    while (true) {
      try {
        Thread.sleep(Long.MAX_VALUE);
      } catch (InterruptedException e) {
        // Ignoring it is the point.
      }
    }
  }
}
