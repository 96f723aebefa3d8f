package dev.filbert.host.store;

import dev.filbert.config.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps the store within its age and its size. */
public final class Retention {
  private static final int MAX_EXPIRED_AT_ONCE = 10_000;
  private static final long MAX_PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);

  public record Expired(String id, @Nullable String key) {}

  private final Sql sql;
  private final StoredJars jars;
  private final Consumer<String> clearMemory;
  private final long maxBytes;
  private final Duration maxAge;

  /** Bytes since the last sweep. */
  private final AtomicLong written = new AtomicLong();

  private volatile long sweptNanos = System.nanoTime() - MAX_PERIOD_NANOS;

  Retention(Sql sql, StoredJars jars, Consumer<String> clearMemory, Settings settings) {
    this.sql = sql;
    this.jars = jars;
    this.clearMemory = clearMemory;
    maxBytes = settings.bytes("runs.store-size");
    maxAge = settings.duration("runs.store-age");
  }

  void add(long bytes) {
    written.addAndGet(bytes);
  }

  /** Whether enough time has passed, or enough was written, for another sweep. */
  public boolean isDue() {
    long period = Math.min(MAX_PERIOD_NANOS, TimeUnit.NANOSECONDS.convert(maxAge) / 4);
    return written.get() > maxBytes / 16 || System.nanoTime() - sweptNanos > period;
  }

  /** Deletes the ended runs that are too old or, oldest first, too much. The last one stays. */
  public List<Expired> sweep() {
    written.set(0);
    sweptNanos = System.nanoTime();
    record Due(Expired run, long seq, boolean hasMemory) {}
    // A jar counts for the last of its runs.
    List<Due> due =
        sql.all(
            """
            select id, idempotency_key, seq, memory from (
              select id, idempotency_key, seq, memory, ended, row_number() over later as place,
                sum(bytes + memory + jar_bytes) over later as total
              from (
                select id, idempotency_key, seq, ended, r.bytes + length(ticket)
                    + (select coalesce(sum(length(content)), 0) from filbert_logs where run = r.id) as bytes,
                  (select coalesce(sum(length(content)), 0) from filbert_memory where run = r.id) as memory,
                  case when row_number() over (partition by jar order by ended desc) = 1
                    then coalesce(j.bytes, 0) else 0 end as jar_bytes
                from filbert_runs r left join filbert_jars j on j.digest = r.jar
                where ended is not null) weighed
              window later as (order by ended desc, id desc)) summed
            where ended < ? or (total > ? and place > 1) order by ended limit ?\
            """,
            row ->
                new Due(
                    new Expired(row.getString(1), row.getString(2)),
                    row.getLong(3),
                    row.getLong(4) > 0),
            System.currentTimeMillis() - maxAge.toMillis(),
            maxBytes,
            MAX_EXPIRED_AT_ONCE);
    List<Expired> expired = new ArrayList<>();
    for (Due each : due) {
      if (each.hasMemory) {
        clearMemory.accept(each.run.id);
      }
      // A run that was retried meanwhile has another seq.
      if (sql.change("delete from filbert_runs where id = ? and seq = ?", each.run.id, each.seq)) {
        expired.add(each.run);
      }
    }
    jars.deleteUnused();
    return expired;
  }
}
