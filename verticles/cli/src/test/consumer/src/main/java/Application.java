import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Pair;
import dev.filbert.Run;
import dev.filbert.formats.JsonLines;
import dev.filbert.formats.Parquet;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;

/** Sums squares under each master that is named, or behind HTTP for {@code web}. */
public class Application {
  public record Sum(long remainder, long squares) {}

  public static void main(String[] ways) throws Exception {
    for (String way : ways) {
      System.out.println(way.equals("web") ? overHttp() : under(way));
    }
  }

  private static long under(String master) throws Exception {
    Filbert filbert = await(Filbert.start(master));
    try {
      return sum(filbert.newRun("squares"));
    } finally {
      await(filbert.close());
    }
  }

  private static long sum(Run run) throws Exception {
    Path folder = Files.createTempDirectory("sums");
    await(
        run.range(0, 10)
            .mapToPair(n -> Pair.of(n % 3, n * n))
            .reduceByKey(Long::sum)
            .map(sum -> new Sum(sum.key(), sum.value()))
            .write(Parquet.sink(folder + "/parquet", Sum.class)));
    await(
        run.read(Parquet.source(folder + "/parquet", Sum.class))
            .write(JsonLines.sink(folder + "/json", Sum.class)));
    return await(
        run.read(JsonLines.source(folder + "/json", Sum.class))
            .map(Sum::squares)
            .reduce(Long::sum));
  }

  private static long overHttp() throws Exception {
    int port;
    try (var free = new ServerSocket(0)) {
      port = free.getLocalPort();
    }
    Vertx vertx = Vertx.vertx();
    try {
      await(Filbert.start(vertx, new FilbertOptions().setMaster("local[2]")))
          .register("squares", (run, args) -> Future.succeededFuture(sum(run)));
      var options = new DeploymentOptions().setConfig(JsonObject.of("web.port", port));
      await(vertx.deployVerticle("dev.filbert.web.WebVerticle", options));
      String run = call(port, "/api/v1/runs", "POST", "{\"program\": \"squares\"}");
      String id = new JsonObject(run).getString("id");
      String result = call(port, "/api/v1/runs/" + id + "/result?wait=1m", "GET", "");
      call(port, "/metrics", "GET", "");
      call(port, "/", "GET", "");
      return new JsonObject(result).getLong("result");
    } finally {
      await(vertx.close());
    }
  }

  private static String call(int port, String path, String method, String body) throws Exception {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .header("Authorization", "Bearer " + System.getenv("FILBERT_TOKEN"))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    var response = HttpClient.newHttpClient().send(request.build(), BodyHandlers.ofString());
    if (response.statusCode() >= 400) {
      throw new IllegalStateException(path + ": " + response.body());
    }
    return response.body();
  }

  /** Unlike {@code Future.await}, this also compiles against Vert.x 4. */
  private static <T> T await(Future<T> future) throws Exception {
    return future.toCompletionStage().toCompletableFuture().get();
  }
}
