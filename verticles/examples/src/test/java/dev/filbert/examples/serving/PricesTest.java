package dev.filbert.examples.serving;

import static org.assertj.core.api.Assertions.assertThat;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.URI;
import org.junit.jupiter.api.Test;

class PricesTest {
  @Test
  void aServiceDownloadsWhatItsTasksHaveAskedItFor() throws IOException {
    Vertx vertx = Vertx.vertx();
    try {
      Filbert filbert = Filbert.start(vertx, new FilbertOptions().setMaster("local[2]")).await();
      Router router = Router.router(vertx);
      var server = vertx.createHttpServer().requestHandler(router).listen(0, "127.0.0.1").await();
      String url = "http://127.0.0.1:" + server.actualPort();
      router.get("/price/:id").handler(context -> context.end(context.pathParam("id") + ".50"));
      router.get("/all").handler(context -> Prices.download(filbert, context, url + "/price/"));

      try (var body = URI.create(url + "/all").toURL().openStream()) {
        assertThat(body.readAllBytes())
            .asString()
            .hasLineCount(101)
            .startsWith("article,amount\n0,0.50\n")
            .endsWith("99,99.50\n");
      }
    } finally {
      vertx.close().await();
    }
  }
}
