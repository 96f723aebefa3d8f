package dev.filbert.cli;

import dev.filbert.FilbertOptions;
import dev.filbert.config.Settings;
import dev.filbert.log.Capture;
import dev.filbert.master.Node;
import dev.filbert.master.Watchdog;
import dev.filbert.web.WebVerticle;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Promise;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** {@code filbert node}: serves its roles until it is told to stop, then drains and leaves. */
final class NodeCommand {
  private static final List<String> ROLES = List.of("scheduler", "executor", "web");

  private final CommandLine line;
  private final Console console;
  private final Interruption interruption;

  NodeCommand(CommandLine line, Console console, Interruption interruption) {
    this.line = line;
    this.console = console;
    this.interruption = interruption;
  }

  void execute() {
    Set<String> names = new LinkedHashSet<>();
    Set<Node.Role> roles = EnumSet.noneOf(Node.Role.class);
    for (String given : line.value(Option.ROLES).orElse(String.join(",", ROLES)).split(",", -1)) {
      String name = CommandLine.choose("role", given.strip(), ROLES);
      names.add(name);
      roles.add(
          name.equals("web")
              ? Node.Role.RESULT_GETTER
              : Node.Role.valueOf(name.toUpperCase(Locale.ROOT)));
    }
    FilbertOptions options = Configuration.of(line, System.getenv());
    Settings settings = Settings.of(options.toJson());
    if (settings.string("runs.store").isEmpty()) {
      options.set("runs.store", "embedded");
    }
    interruption.allowExtra(settings.duration("executor.shutdown-grace"));
    Capture.install();
    Promise<String> fatal = Promise.promise();
    boolean onlyExecutor = roles.equals(Set.of(Node.Role.EXECUTOR));
    var watchdog = new Watchdog(settings, onlyExecutor, fatal::tryComplete);
    Node node = Node.start(options, roles, watchdog::fail).await();
    try {
      String ready =
          "Node ready: "
              + String.join(", ", names)
              + ". Join it at "
              + address(settings, node)
              + ".";
      if (names.contains("web")) {
        var web = new WebVerticle();
        node.vertx()
            .deployVerticle(web, new DeploymentOptions().setConfig(options.toJson()))
            .await();
        ready += " Dashboard: " + Endpoint.of(settings.with("web.port", web.port())).url();
      }
      console.say(ready);
      throw CommandException.failed("The node stops: " + fatal.future().await());
    } finally {
      if (interruption.happened()) {
        LoggerFactory.getLogger(Node.class).info("The node was told to stop.");
      }
      node.shutdown().await();
    }
  }

  private static String address(Settings settings, Node node) {
    String advertised = settings.string("cluster.advertise");
    return (advertised.isEmpty() ? settings.string("cluster.bind") : advertised)
        + ":"
        + node.port();
  }
}
