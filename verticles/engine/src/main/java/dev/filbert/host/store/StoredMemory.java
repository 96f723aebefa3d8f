package dev.filbert.host.store;

import dev.filbert.submitter.RunMemory;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One try's access to its run's memory. Values are sealed, since they will be deserialised. */
final class StoredMemory implements RunMemory {
  private static final String OWNED =
      " from filbert_runs where id = ? and owner = ? and try_number = ?";

  private final RunStore store;
  private final String run;
  private final int tryNumber;
  private long bytes = -1;

  StoredMemory(RunStore store, String run, int tryNumber) {
    this.store = store;
    this.run = run;
    this.tryNumber = tryNumber;
  }

  @Override
  public int tryNumber() {
    return tryNumber;
  }

  @Override
  public byte @Nullable [] recall(String key) {
    String query = "select content from filbert_memory where run = ? and name = ?";
    byte[] content = store.sql.first(query, row -> row.getBytes(1), run, key).orElse(null);
    if (content == null) {
      return null;
    }
    // To take a value that does not open for an absent one could repeat a write.
    return store.seal.open(run + "/" + key, content).orElseThrow(() -> store.sql.damaged("a record of run " + run + " was changed"));
  }

  @Override
  public synchronized boolean record(String key, byte[] value) {
    if (bytes < 0) {
      String query = "select coalesce(sum(length(content)), 0) from filbert_memory where run = ?";
      bytes = store.sql.first(query, row -> row.getLong(1), run).orElseThrow();
    }
    if (bytes + value.length > store.maxRecordedBytes) {
      requireOwner();
      return false;
    }
    note(key, value);
    return true;
  }

  @Override
  public synchronized void note(String key, byte[] value) {
    byte[] content = store.sealer.seal(run + "/" + key, value);
    String upsert =
        "insert into filbert_memory select id, ?, ?"
            + OWNED
            + (store.sql.isSqlite() ? "" : " for share")
            + " on conflict (run, name) do update set content = excluded.content";
    if (!store.sql.change(upsert, key, content, run, store.host(), tryNumber)) {
      throw fenced();
    }
    bytes += bytes < 0 ? 0 : content.length;
    store.retention.add(content.length);
  }

  @Override
  public void requireOwner() {
    store.sql.first("select 1" + OWNED, row -> true, run, store.host(), tryNumber).orElseThrow(this::fenced);
  }

  @Override
  public Path checkpointFolder() {
    return store.checkpointFolder;
  }

  private IllegalStateException fenced() {
    return new IllegalStateException("A later try has taken over run " + run + ".");
  }
}
