package dev.filbert.master;

import dev.filbert.cluster.ClusterMember;
import dev.filbert.config.Settings;
import dev.filbert.io.local.Folders;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.jackson.JacksonCodec;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * A process that is one executor, and lives as long as its standard input is open. That brings
 * three lines: the cluster's secret, the settings as JSON, and the host:port to join. The folder
 * {@code work-dir} must be its own, since it removes it.
 */
public final class Worker {
  /** Vert.x's default codec would load Jackson's data binding, which slows every start. */
  static final JacksonCodec JSON = new JacksonCodec();

  private final Path folder;

  private Worker(Path folder) {
    this.folder = folder;
  }

  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    // Users' functions must not take bytes from, or close, the pipe.
    System.setIn(InputStream.nullInputStream());
    String secret = input.readLine();
    String json = input.readLine();
    if (secret == null || json == null) {
      return;
    }
    Settings settings = Settings.of((JsonObject) JSON.fromString(json, Object.class));
    if (settings.string("work-dir").isEmpty()) {
      throw new IllegalArgumentException("A worker needs a 'work-dir' of its own.");
    }
    Worker worker = new Worker(settings.workDir());
    try {
      CompletableFuture<String> address = new CompletableFuture<>();
      worker.start(settings, secret, address);
      String line = input.readLine();
      if (line != null) {
        address.complete(line);
        input.transferTo(Writer.nullWriter());
      }
    } finally {
      worker.exit(0);
    }
  }

  private void start(Settings settings, String secret, CompletableFuture<String> address) {
    var watchdog = new Watchdog(settings, true, this::fail);
    Future<Node> node =
        Assembly.build(
            assembly -> {
              ClusterMember member = ClusterMember.joinLater(settings, secret, address::join);
              return new Node(
                  assembly, member, settings, Set.of(Node.Role.EXECUTOR), watchdog::fail);
            });
    node.onFailure(e -> fail(e.toString()));
    Runnable drain =
        () -> {
          if (node.succeeded()) {
            node.result().shutdown().otherwiseEmpty().await();
          }
          delete(folder);
        };
    Runtime.getRuntime().addShutdownHook(new Thread(drain, "filbert-drain"));
  }

  private void fail(String reason) {
    try {
      System.err.println("An executor's process is exiting: " + reason);
    } finally {
      exit(1);
    }
  }

  /** Skips the drain: nobody is left to wait for it, or it could never end. */
  private void exit(int status) {
    try {
      delete(folder);
    } finally {
      Runtime.getRuntime().halt(status);
    }
  }

  /** Deletes a folder as far as it can. Moving it first keeps running tasks from adding to it. */
  static void delete(Path folder) {
    Path doomed = Path.of(folder + ".gone");
    folder.toFile().renameTo(doomed.toFile());
    Folders.deleteTree(doomed);
  }
}
