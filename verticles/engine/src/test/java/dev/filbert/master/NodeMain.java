package dev.filbert.master;

import dev.filbert.FilbertOptions;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A process that is a node. Its arguments are its settings as JSON, and its roles. */
public final class NodeMain {
  public static final String READY = "The node is ready.";

  private NodeMain() {}

  public static void main(String[] args) throws IOException {
    Set<Node.Role> roles =
        Stream.of(args).skip(1).map(Node.Role::valueOf).collect(Collectors.toSet());
    FilbertOptions options = new FilbertOptions(new JsonObject(args[0]));
    Node node = Node.start(options, roles, reason -> Runtime.getRuntime().halt(1)).await();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> node.shutdown().await()));
    System.out.println(READY);
    Jvm.liveAsLongAsParent();
  }
}
