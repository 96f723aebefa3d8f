package dev.filbert.examples.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.filbert.Filbert;
import dev.filbert.Run;
import dev.filbert.delta.Delta;
import dev.filbert.examples.chaos.Ledger.Point;
import dev.filbert.formats.Csv;
import dev.filbert.jdbc.testing.PostgresServer;
import dev.filbert.jdbc.testing.TestDatabase;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** Kills or pauses the node of a run, and compares what another makes of it with a calm run. */
final class SubmitterChaos implements AutoCloseable {
  enum Fault {
    KILL_SUBMITTER,
    PAUSE_SUBMITTER
  }

  /** A round whose output was right. {@code hadEnded} tells whether its point had been passed. */
  record Round(Fault fault, Point point, boolean hadEnded, Duration wentOn) {
    @Override
    public String toString() {
      return "%-16s %s %-12s same output, went on in %d ms"
          .formatted(fault, hadEnded ? "after " : "within", point, wentOn.toMillis());
    }
  }

  private final Path top;
  private final String lease;
  private final TestDatabase store = PostgresServer.get().newDatabase();
  private final TestDatabase db = PostgresServer.get().newDatabase();
  private final Filbert reader = Filbert.start("local[1]").await();

  /** How long each point took when it was last seen whole. */
  private final Map<Point, Long> nanos = new EnumMap<>(Point.class);

  private WebNode owner;
  private WebNode spare;
  private List<Object> calm;
  private int nodes;
  private int runs;

  SubmitterChaos(Path top, String lease) {
    this.top = top;
    this.lease = lease;
  }

  void start() throws Exception {
    owner = newNode().ready();
    spare = newNode();
    JsonObject args = nextArguments();
    calm = outputOf(args, owner.resultOf(owner.submit(args)));
    assertThat(calm.get(0)).isEqualTo("[1427857,1429,2000]");
    measure(owner, args.getString("folder") + " ");
  }

  Round round(Fault fault, Point point, Random random) throws Exception {
    spare = (spare == null ? newNode() : spare).ready();
    JsonObject args = nextArguments().put("point", point.name());
    Path folder = Path.of(args.getString("folder"));
    String says = folder + " ";
    String run = owner.submit(args);
    long due = owner.timeOf(says + "begins " + point) + random.nextLong(nanos.get(point) * 5 / 4);
    LockSupport.parkNanos(due - System.nanoTime());

    long struck = System.nanoTime();
    if (fault == Fault.KILL_SUBMITTER) {
      owner.close();
    } else {
      owner.signal("STOP");
    }
    long wentOn = spare.timeOf(says + "begins " + Point.ANYWHERE);
    boolean hadEnded = owner.hasSaid(says + "ends " + point);
    if (fault == Fault.PAUSE_SUBMITTER) {
      // It wakes while its successor works, or after that.
      if (random.nextBoolean()) {
        spare.resultOf(run);
      } else {
        LockSupport.parkNanos(random.nextLong(nanos.get(Point.ANYWHERE)));
      }
      Files.createFile(folder.resolve("woken"));
      owner.signal("CONT");
      // By the time that it has the other's result, it has been told that the run is not its own.
      await().atMost(WebNode.PATIENCE).ignoreExceptions().untilAsserted(() -> owner.resultOf(run));
    }

    assertThat(outputOf(args, spare.resultOf(run))).as("%s", folder).isEqualTo(calm);
    assertThat(point != Point.ANYWHERE && spare.hasSaid(says + Ledger.FIRST_JOB)).isFalse();
    await()
        .atMost(WebNode.PATIENCE)
        .untilAsserted(() -> assertThat(folder.resolve("checkpoints")).isEmptyDirectory());
    measure(owner, says);
    WebNode survivor = spare;
    spare = fault == Fault.KILL_SUBMITTER ? null : owner;
    owner = survivor;
    return new Round(fault, point, hadEnded, Duration.ofNanos(wentOn - struck));
  }

  @Override
  public void close() {
    for (WebNode node : new WebNode[] {owner, spare}) {
      if (node != null) {
        node.close();
      }
    }
    reader.close().await();
  }

  private void measure(WebNode node, String says) throws Exception {
    for (Point point : Point.values()) {
      if (node.hasSaid(says + "ends " + point)) {
        long took = node.timeOf(says + "ends " + point) - node.timeOf(says + "begins " + point);
        // A pause is no part of it.
        nanos.merge(point, Math.max(took, 1_000_000), (before, now) -> Math.min(now, 2 * before));
      }
    }
  }

  private WebNode newNode() throws IOException {
    return new WebNode(top.resolve("state"), store.url(), lease, top.resolve(nodes++ + ".log"));
  }

  private JsonObject nextArguments() throws IOException {
    String name = "run" + runs++;
    db.execute("create table " + name + " (id bigint, shop text, total bigint)");
    String folder = Files.createDirectory(top.resolve(name)).toString();
    return JsonObject.of("folder", folder, "url", db.url(), "table", name);
  }

  private List<Object> outputOf(JsonObject args, JsonObject reply) throws IOException {
    String folder = args.getString("folder");
    Run run = reader.newRun("check");
    var table = run.read(Delta.source(folder + "/table", Ledger.Entry.class));
    List<Object> output =
        List.of(
            String.valueOf(reply.getJsonArray("result")),
            run.read(Csv.source(folder + "/csv", Ledger.Entry.class)).collect().await(),
            Files.readString(Path.of(folder, "one.csv")),
            table.sortBy(Ledger.Entry::id, true).collect().await(),
            db.rows("select * from " + args.getString("table") + " order by id"));
    run.close().await();
    return output;
  }
}
