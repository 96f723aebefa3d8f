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
    byte[] content =
        store
            .sql
            .patiently(() -> store.sql.first(query, row -> row.getBytes(1), run, key))
            .orElse(null);
    if (content == null) {
      return null;
    }
    // To take a value that does not open for an absent one could repeat a write.
    return store
        .seal
        .open(run + "/" + key, content)
        .orElseThrow(() -> store.sql.damaged("a record of run " + run + " was changed"));
  }

  @Override
  public synchronized boolean record(String key, byte[] value) {
    try {
      if (bytes < 0) {
        String query = "select coalesce(sum(length(content)), 0) from filbert_memory where run = ?";
        bytes = store.sql.first(query, row -> row.getLong(1), run).orElseThrow();
      }
      boolean fits = bytes + value.length <= store.maxRecordedBytes;
      require(fits ? put(key, value) : isOwner());
      bytes += fits ? value.length : 0;
      return fits;
    } catch (StoreFailure unrecorded) {
      return false; // The job can be computed again, so that is no reason to fail the run.
    }
  }

  @Override
  public void note(String key, byte[] value) {
    require(store.sql.patiently(() -> put(key, value)));
  }

  @Override
  public void requireOwner() {
    require(store.sql.patiently(this::isOwner));
  }

  @Override
  public Path checkpointFolder() {
    return store.checkpointFolder;
  }

  /** False if this try no longer owns the run. */
  private boolean put(String key, byte[] value) {
    byte[] content = store.sealer.seal(run + "/" + key, value);
    store.retention.add(content.length);
    String upsert =
        "insert into filbert_memory select id, ?, ?"
            + OWNED
            + (store.sql.isSqlite() ? "" : " for share")
            + " on conflict (run, name) do update set content = excluded.content";
    return store.sql.change(upsert, key, content, run, store.host(), tryNumber);
  }

  private boolean isOwner() {
    return store
        .sql
        .first("select 1" + OWNED, row -> true, run, store.host(), tryNumber)
        .isPresent();
  }

  private void require(boolean isOwner) {
    if (!isOwner) {
      throw new IllegalStateException("A later try has taken over run " + run + ".");
    }
  }
}
