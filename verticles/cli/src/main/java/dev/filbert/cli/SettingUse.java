package dev.filbert.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which settings have an effect in a command. The others belong to some other process. */
final class SettingUse {
  /** The keys that start with one of these have no effect, for this reason. */
  private record Idle(String reason, List<String> prefixes) {}

  private final List<String> used = new ArrayList<>(List.of("state-dir"));
  private final List<Idle> idle = new ArrayList<>();

  SettingUse(CommandLine line, String master, Map<String, String> environment) {
    switch (line.command()) {
      case RUN -> run(master.strip(), line.has(Option.UI));
      case NODE -> node(line.value(Option.ROLES).orElse("scheduler,executor,web"));
      default -> client(Endpoint.givenUrl(line, environment).isEmpty());
    }
  }

  /** Why a key has no effect, if it has none. */
  Optional<String> whyIdle(String key) {
    return used.contains(key)
        ? Optional.empty()
        : idle.stream()
            .filter(rule -> rule.prefixes.stream().anyMatch(key::startsWith))
            .findFirst()
            .map(Idle::reason);
  }

  private void run(String master, boolean dashboard) {
    idle("A command that ends with its run takes over no other.", "runs.take-over");
    if (!dashboard) {
      used.addAll(List.of("runs.store", "runs.store-age", "runs.store-size"));
      idle("Only --ui serves HTTP.", "web.");
      idle("It limits the runs that are submitted to a node or through --ui.", "runs.");
    }
    String setByMaster = "The master " + master + " decides it.";
    if (master.startsWith("filbert://")) {
      idle(setByMaster, "cluster.join");
      idle(
          "It belongs to the cluster's nodes: set it there.",
          "scheduler.",
          "executor.",
          "results.frame-size");
    } else if (master.startsWith("local-cluster[")) {
      used.addAll(
          List.of(
              "cluster.heartbeat-interval", "cluster.heartbeat-timeout", "cluster.start-timeout"));
      idle(setByMaster, "executor.cores", "cluster.");
    } else if (master.equals("local") || master.startsWith("local[")) {
      idle("The master " + master + " has no cluster.", "cluster.", "results.block-store-memory");
      if (!master.contains("*")) {
        idle(setByMaster, "executor.cores");
      }
      if (master.contains(",")) {
        idle(setByMaster, "scheduler.max-task-failures");
      }
    }
  }

  private void node(String roles) {
    idle("A node joins others with --join.", "master");
    if (!roles.contains("executor")) {
      idle("This node has no role executor.", "executor.");
    }
    if (roles.contains("web")) {
      used.add("scheduler.starvation-timeout");
    } else {
      idle("This node has no role web.", "web.", "runs.", "results.max-size", "optimizer.");
    }
    if (!roles.contains("scheduler")) {
      idle("This node has no role scheduler.", "scheduler.", "results.frame-size");
    }
  }

  private void client(boolean findsNodeBySettings) {
    String[] address = {"web.bind", "web.port", "web.tls.certificate"};
    if (findsNodeBySettings) {
      used.addAll(List.of(address));
    }
    idle("The URL names the node, and --ca its certificate.", address);
    idle("The node has its own settings: set it there.", "");
  }

  private void idle(String reason, String... prefixes) {
    idle.add(new Idle(reason, List.of(prefixes)));
  }
}
