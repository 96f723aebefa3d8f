package dev.filbert.examples.chaos;

import dev.filbert.Dataset;
import dev.filbert.Program;
import dev.filbert.Run;
import dev.filbert.Sink;
import dev.filbert.WriteId;
import dev.filbert.delta.Delta;
import dev.filbert.formats.Csv;
import dev.filbert.jdbc.Jdbc;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** A resumable program that writes to each kind of sink, and says aloud how far it has come. */
final class Ledger implements Program {
  /** Where a fault strikes: at any time, or between the start of a commit and its noting. */
  enum Point {
    FOLDER,
    DELTA,
    POSTGRES,
    SINGLE_FILE,
    ANYWHERE
  }

  record Entry(long id, String shop, long total) {}

  static final String FIRST_JOB = "computes its first job";

  @Override
  public boolean resumable() {
    return true;
  }

  @Override
  public Future<?> execute(Run run, JsonObject args) throws Exception {
    String folder = args.getString("folder");
    boolean isFirst = Path.of(folder, "tried").toFile().createNewFile();
    var stage = new Stage(folder, isFirst ? args.getString("point", "") : "");
    var voice = new Stage(folder, "");
    stage.begin(Point.ANYWHERE);

    var rows = run.longAccumulator("rows");
    // Its order differs from JVM to JVM.
    Set<String> open = Set.of("shop 0", "shop 1", "shop 2", "shop 4", "shop 5");
    Dataset<Long> ids =
        run.range(0, 2000, 3)
            .filter(
                id -> {
                  rows.add(1);
                  if (id == 0) {
                    voice.say(FIRST_JOB);
                  }
                  return open.contains("shop " + id % 7);
                })
            .checkpoint(folder + "/checkpoints");
    long total = ids.reduce(Long::sum).await();
    Dataset<Entry> entries = ids.map(id -> new Entry(id, "shop " + id % 7, total));

    var table = Delta.sink(folder + "/table", Entry.class).append();
    var postgres = Jdbc.sink(args.getString("url"), args.getString("table"), Entry.class);
    entries.write(stage.watch(Point.FOLDER, Csv.sink(folder + "/csv", Entry.class))).await();
    entries.write(table).await();
    Dataset<Entry> between = run.read(Delta.source(folder + "/table", Entry.class));
    long appended = between.count().await();
    between.write(stage.watch(Point.DELTA, table)).await();
    entries.write(stage.watch(Point.POSTGRES, postgres)).await();
    entries.write(postgres).await();
    run.read(Csv.source(folder + "/csv", Entry.class))
        .write(
            stage.watch(Point.SINGLE_FILE, Csv.sink(folder + "/one.csv", Entry.class).singleFile()))
        .await();

    stage.end(Point.ANYWHERE);
    return Future.succeededFuture(List.of(total, appended, rows.value()));
  }

  /** At the end of the {@code struck} point, it waits until the fault has come and gone. */
  private record Stage(String folder, String struck) {
    void say(String words) {
      System.out.println(folder + " " + words);
    }

    void begin(Point point) {
      say("begins " + point);
    }

    void end(Point point) throws InterruptedException {
      say("ends " + point);
      while (struck.equals(point.name()) && !Files.exists(Path.of(folder, "woken"))) {
        Thread.sleep(10);
      }
    }

    Sink<Entry> watch(Point point, Sink.Resumable<Entry> sink) {
      return new WatchedSink(this, point, sink);
    }
  }

  private record WatchedSink(Stage stage, Point point, Sink.Resumable<Entry> sink)
      implements Sink.Resumable<Entry> {
    @Override
    public String destination() {
      return sink.destination();
    }

    @Override
    public boolean takeOver(WriteId id) throws Exception {
      return sink.takeOver(id);
    }

    @Override
    public Output<Entry, ?> open(List<Path> inputs) {
      throw new AssertionError("The run is resumable");
    }

    @Override
    public Output<Entry, ?> open(List<Path> inputs, WriteId id) throws Exception {
      return new WatchedOutput<>(stage, point, sink.open(inputs, id));
    }
  }

  private record WatchedOutput<R>(Stage stage, Point point, Sink.Output<Entry, R> output)
      implements Sink.Output<Entry, R> {
    @Override
    public R write(Iterator<Entry> records) throws Exception {
      return output.write(records);
    }

    @Override
    public void commit(List<R> receipts) throws Exception {
      stage.begin(point);
      output.commit(receipts);
      stage.end(point);
    }

    @Override
    public void abort() throws Exception {
      output.abort();
    }
  }
}
