package dev.filbert.host.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.filbert.cluster.Secrets;
import dev.filbert.concurrent.BlockingPool;
import dev.filbert.config.Settings;
import dev.filbert.id.Names;
import dev.filbert.submitter.RunMemory;
import dev.filbert.transport.Seal;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One host's access to the stored runs. A run's row names its owner, and only that host's writes
 * take effect. The methods that use the database block, so an event loop goes through {@link
 * #call}.
 */
public final class RunStore {
  /** A host's id starts with its store's, so that a run's id tells who else can answer for it. */
  public static final int ID_LENGTH = Schema.ID_LENGTH;

  public static final int HOST_ID_LENGTH = ID_LENGTH + 8;

  private static final int THREADS = 4;
  private static final int MAX_CALLS = 4_096;
  static final String UNOWNED = "owner not in (select id from filbert_hosts)";

  /** What is written once. The {@code ticket} is sealed; {@code program} names what to execute. */
  public record Birth(
      String ticket,
      @Nullable String key,
      @Nullable String program,
      @Nullable String upload,
      @Nullable Path jar) {}

  /** What is written as a run goes on. The summary has the columns that rows are found by. */
  public record State(JsonObject summary, int tryNumber, String record, @Nullable String result) {}

  /** A stored run. It has no {@code ticket} if that was sealed with another secret. */
  public record Row(
      String id,
      String owner,
      boolean isOwned,
      long seq,
      String record,
      @Nullable String ticket,
      @Nullable String jar) {}

  /** An unfinished run whose owner has gone. */
  public record Stray(String id, @Nullable String program, boolean isUpload) {}

  final Sql sql;
  final Seal seal;
  final Seal.Sealer sealer;
  final long maxRecordedBytes;
  final Path checkpointFolder;
  final Retention retention;

  private final @Nullable Seat seat;
  private final String host;
  private final Lease lease;
  private final StoredJars jars;
  private final BlockingPool pool = new BlockingPool("filbert-store", THREADS);
  private final AtomicInteger calls = new AtomicInteger();

  /** The runs whose claim failed but may have landed, each with the seq that it wrote. */
  private final Map<String, Long> doubtful = new ConcurrentHashMap<>();

  private volatile boolean hadPeers;

  private RunStore(Sql sql, @Nullable Seat seat, Settings settings) {
    this.sql = sql;
    this.seat = seat;
    maxRecordedBytes = settings.bytes("runs.max-recorded-size");
    checkpointFolder = settings.stateDir().toAbsolutePath().resolve("checkpoints");
    seal = new Seal(Secrets.clusterSecret(settings), "run store");
    sealer = seal.newSealer();
    host = Schema.prepare(sql) + Names.random().substring(16 - HOST_ID_LENGTH + ID_LENGTH);
    jars = new StoredJars(sql);
    retention = new Retention(sql, jars, this::clearMemory, settings);
    lease = new Lease(sql, host, settings.duration("runs.lease"));
    if (seat != null) {
      sql.change("delete from filbert_hosts"); // The seat's lock shows that they have gone.
    }
    lease.renew();
    hadPeers =
        seat != null
            && sql.first("select had_peers from filbert_store", row -> row.getInt(1) == 1)
                .orElseThrow();
  }

  public static boolean isAskedFor(Settings settings) {
    String name = settings.string("runs.store");
    return !name.isEmpty() && !name.equals("none");
  }

  public static RunStore open(Settings settings) throws IOException {
    String url = settings.string("runs.store");
    Seat seat = null;
    Sql sql = null;
    try {
      if (url.equals("embedded")) {
        String address = settings.string("cluster.bind") + ":" + settings.string("cluster.port");
        seat = Seat.take(settings.stateDir(), address + " " + settings.string("web.port"));
        url = Sql.SQLITE + seat.database();
      }
      sql = new Sql(url);
      if (sql.isSqlite()) {
        // SQLite gives its other files this one's permissions.
        Secrets.createOwnersFile(Path.of(url.substring(Sql.SQLITE.length()).split("\\?", 2)[0]));
      }
      return new RunStore(sql, seat, settings);
    } catch (IOException e) {
      close(sql, seat);
      throw new UncheckedIOException(
          "Cannot open the run store (" + e + "). Check the settings 'state-dir' and 'runs.store'.",
          e);
    } catch (RuntimeException e) {
      close(sql, seat);
      throw e;
    }
  }

  /** The id of this host, which no other has had. */
  public String host() {
    return host;
  }

  /** Whether other hosts may use it at the same time. */
  public boolean isShared() {
    return seat == null;
  }

  /** Does blocking work on the store's threads, or fails soon if they are behind. */
  public <T> Future<T> call(Context context, Callable<T> work) {
    if (calls.get() >= MAX_CALLS) {
      return Future.failedFuture(sql.tooSlow());
    }
    calls.incrementAndGet();
    long queued = System.nanoTime();
    return pool.call(
        context,
        () -> {
          calls.decrementAndGet();
          if (System.nanoTime() - queued > TimeUnit.SECONDS.toNanos(Sql.PATIENCE_SECONDS)) {
            throw sql.tooSlow();
          }
          return work.call();
        });
  }

  /** Tells whether this host's lease had lapsed. For one thread at a time. */
  public boolean renewLease() {
    doubtful.forEach(
        (run, seq) -> {
          sql.change(
              "update filbert_runs set owner = '' where id = ? and owner = ? and seq = ? and ended"
                  + " is null",
              run,
              host,
              seq);
          doubtful.remove(run);
        });
    return lease.renew();
  }

  /** Whether the store's only host was last seen among others, which may still be running. */
  public boolean hadPeers() {
    return hadPeers;
  }

  public void notePeers(boolean any) {
    if (seat != null && any != hadPeers) {
      sql.change("update filbert_store set had_peers = ?", any ? 1 : 0);
      hadPeers = any;
    }
  }

  /** Adds a run of this host's. False if the idempotency key is another run's. */
  public boolean add(Birth birth, State state) throws IOException {
    JsonObject summary = state.summary;
    String id = summary.getString("id");
    retention.add(birth.jar == null ? 0 : birth.jar.toFile().length());
    byte[] ticket = sealer.seal(id, birth.ticket.getBytes(UTF_8));
    return sql.change(
            """
            insert into filbert_runs (id, submitted, idempotency_key, program, upload, jar, ticket,
              owner, try_number, seq, state, ended, bytes, summary, record, result)
            values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) on conflict do nothing\
            """,
            id,
            summary.getLong("submitted"),
            birth.key,
            birth.program,
            birth.upload,
            birth.jar == null ? null : jars.put(birth.jar),
            ticket,
            host,
            state.tryNumber,
            summary.getLong("seq"),
            summary.getString("state"),
            summary.getLong("ended"),
            weigh(state),
            summary.encode(),
            state.record,
            state.result)
        || save(state); // An earlier call may have landed although it failed.
  }

  /** False if the run is no longer this host's. */
  public boolean save(State state) {
    return write(state, host, "owner = ? and try_number <= ?", host, state.tryNumber);
  }

  /** Makes a run this host's, unless it has changed since it was read, or has an owner at work. */
  public boolean claim(Row row, State state) {
    String condition = "owner = ? and seq = ? and (ended is not null or " + UNOWNED + ")";
    try {
      boolean claimed = write(state, host, condition, row.owner, row.seq);
      if (claimed) {
        doubtful.remove(row.id);
      }
      return claimed;
    } catch (StoreFailure e) {
      doubtful.put(row.id, state.summary.getLong("seq"));
      throw e;
    }
  }

  /** Ends a stray run. If its owner was only paused, the true state will replace this one. */
  public boolean endStray(Row row, State state) {
    return write(state, row.owner, "owner = ? and seq = ? and " + UNOWNED, row.owner, row.seq);
  }

  /** Removes a run whose submission was refused, in case it was added after all. */
  public boolean withdraw(String id) {
    return sql.change("delete from filbert_runs where id = ? and owner = ?", id, host);
  }

  public Optional<Row> find(String id) {
    return rows("id = ?", id).stream().findFirst();
  }

  public Optional<Row> findByKey(String key) {
    return rows("idempotency_key = ?", key).stream().findFirst();
  }

  public Optional<Row> findByUpload(String upload) {
    return rows("upload = ? limit 1", upload).stream().findFirst();
  }

  public Optional<String> result(String id) {
    String query = "select result from filbert_runs where id = ? and result is not null";
    return sql.first(query, row -> row.getString(1), id);
  }

  public void copyJar(String digest, Path to) throws IOException {
    jars.copy(digest, to);
  }

  /** Oldest first. */
  public List<Stray> strays() {
    return sql.all(
        "select id, program, jar from filbert_runs where ended is null and "
            + UNOWNED
            + " order by submitted, length(id), id",
        row -> new Stray(row.getString(1), row.getString(2), row.getString(3) != null));
  }

  public boolean owns(String id) {
    String query = "select 1 from filbert_runs where id = ? and owner = ?";
    return sql.first(query, row -> true, id, host).isPresent();
  }

  public StoredLogs logs() {
    return new StoredLogs(this);
  }

  public RunMemory memory(String run, int tryNumber) {
    return new StoredMemory(this, run, tryNumber);
  }

  /** Frees what a run has kept for its next try. */
  public void clearMemory(String run) {
    try {
      RunMemory.deleteFilesOf(memory(run, 0));
      sql.change("delete from filbert_memory where run = ?", run);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(RunStore.class)
          .warn("Cannot free what run {} kept: {}", run, e.toString());
    }
  }

  public Retention retention() {
    return retention;
  }

  /** Gives up this host's runs at once, so that another need not wait for its lease. */
  public void close() throws IOException {
    pool.shutdown();
    try {
      lease.end();
    } finally {
      close(sql, seat);
    }
  }

  private static void close(@Nullable Sql sql, @Nullable Seat seat) throws IOException {
    if (sql != null) {
      sql.close();
    }
    if (seat != null) {
      seat.leave();
    }
  }

  private boolean write(State state, String owner, String condition, String expected, long number) {
    JsonObject summary = state.summary;
    return sql.change(
        """
        update filbert_runs set owner = ?, try_number = ?, seq = ?, state = ?, ended = ?, bytes = ?,
          summary = ?, record = ?, result = ? where id = ? and %s\
        """
            .formatted(condition),
        owner,
        state.tryNumber,
        summary.getLong("seq"),
        summary.getString("state"),
        summary.getLong("ended"),
        weigh(state),
        summary.encode(),
        state.record,
        state.result,
        summary.getString("id"),
        expected,
        number);
  }

  private long weigh(State state) {
    long bytes =
        state.summary.encode().length()
            + state.record.length()
            + (state.result == null ? 0L : state.result.getBytes(UTF_8).length);
    retention.add(bytes);
    return bytes;
  }

  private List<Row> rows(String condition, String value) {
    return sql.all(
        "select id, owner, "
            + UNOWNED
            + ", seq, record, ticket, jar from filbert_runs where "
            + condition,
        this::row,
        value.replace('\0', ' ')); // PostgreSQL refuses the one, and no id has either.
  }

  private Row row(ResultSet row) throws SQLException {
    String id = row.getString(1);
    String ticket =
        seal.open(id, row.getBytes(6)).map(text -> new String(text, UTF_8)).orElse(null);
    return new Row(
        id,
        row.getString(2),
        !row.getBoolean(3),
        row.getLong(4),
        row.getString(5),
        ticket,
        row.getString(7));
  }
}
