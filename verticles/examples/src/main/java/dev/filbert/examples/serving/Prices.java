package dev.filbert.examples.serving;

import dev.filbert.Dataset;
import dev.filbert.Filbert;
import dev.filbert.Resource;
import dev.filbert.Run;
import dev.filbert.TaskContext;
import dev.filbert.formats.Csv;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpResponseExpectation;
import io.vertx.core.http.RequestOptions;
import io.vertx.ext.web.RoutingContext;
import java.math.BigDecimal;
import java.time.Duration;

/** Asks a service for each article's price, and serves the answers as a download. */
final class Prices {
  private Prices() {}

  record Price(long article, BigDecimal amount) {}

  static Dataset<Price> prices(Run run, Dataset<Long> articles, String url) {
    Resource<HttpClient> http = run.resource(() -> TaskContext.get().vertx().createHttpClient());
    return articles.mapAsync(16, Duration.ofSeconds(10), id -> price(http.get(), url, id));
  }

  static void download(Filbert filbert, RoutingContext context, String url) {
    Run run = filbert.newRun("prices");
    Dataset<Price> prices = prices(run, run.range(0, 100), url);
    Csv.send(prices, Price.class, context.request()).eventually(run::close);
  }

  private static Future<Price> price(HttpClient http, String url, long article) {
    return http.request(new RequestOptions().setAbsoluteURI(url + article).setTimeout(10_000))
        .compose(
            request ->
                request
                    .send()
                    .expecting(HttpResponseExpectation.SC_OK)
                    .compose(HttpClientResponse::body))
        .map(body -> new Price(article, new BigDecimal(body.toString())));
  }
}
