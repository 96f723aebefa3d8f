package dev.filbert.cli;

import dev.filbert.Filbert;
import dev.filbert.FilbertOptions;
import dev.filbert.Run;
import dev.filbert.cluster.Secrets;
import dev.filbert.config.Settings;
import dev.filbert.web.WebVerticle;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.json.JsonObject;

/** The dashboard of {@code filbert run --ui}. */
record RunDashboard(Endpoint endpoint, NodeClient client) {
  static RunDashboard start(Filbert filbert, FilbertOptions options) {
    // Any free port unless one was chosen, since a node may have the usual one. Nobody asked
    // for this process to accept code.
    JsonObject config =
        new JsonObject().put("web.port", 0).put("web.uploads", false).mergeIn(options.toJson());
    var web = new WebVerticle();
    filbert.vertx().deployVerticle(web, new DeploymentOptions().setConfig(config)).await();
    Settings settings = Settings.of(config).with("web.port", web.port());
    Endpoint endpoint = Endpoint.of(settings);
    return new RunDashboard(
        endpoint, new NodeClient(filbert.vertx(), endpoint, Secrets.httpToken(settings)));
  }

  /**
   * Prints a link that signs in once. It is not handed to a browser, whose arguments anyone may
   * read.
   */
  void open(Run run, Console console) {
    String code = client.post("/session/codes", new JsonObject()).json().getString("code");
    console.say("Dashboard: " + endpoint.url() + "/#code=" + code + "&run=" + run.id());
  }
}
