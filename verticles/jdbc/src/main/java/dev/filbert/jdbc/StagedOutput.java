package dev.filbert.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.filbert.Sink;
import dev.filbert.TaskContext;
import dev.filbert.WriteId;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.RecordShape;
import java.io.Serializable;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One job's write. Attempts fill a staging table, and one transaction moves the winners' rows. */
final class StagedOutput<T> implements Sink.Output<T, StagedOutput.Receipt> {
  private static final long serialVersionUID = 1;

  /** A row's position has its partition above this many bits. */
  private static final int ROW_BITS = 40;

  /** How often a commit's outcome is asked for, a second apart, while the database is away. */
  private static final int INQUIRIES = 20;

  record Receipt(long attempt, long rows) implements Serializable {}

  private final Url url;
  private final Target target;
  private final Staging staging;

  /** Shows that the job is alive. Only the submitter's copy has it. */
  private final transient Database owner;

  private final transient @Nullable WriteRow signature;

  StagedOutput(Url url, Database owner, Target target, @Nullable WriteId id) throws SQLException {
    this.url = url;
    this.owner = owner;
    this.target = target;
    staging = Staging.beside(target, owner);
    Staging.sweep(owner);
    signature = id == null ? null : new WriteRow(owner, target, id);
    if (signature != null) {
      signature.begin(owner, staging);
    }
    try {
      owner.create(staging, target);
    } catch (SQLException e) {
      // Not every database can undo a CREATE.
      Database.quietly(this::abort);
      throw e;
    }
  }

  @Override
  public Receipt write(Iterator<T> records) throws SQLException {
    var rows = new StagedRows(records);
    try {
      if (rows.hasNext()) {
        try (Database db = Database.openForTask(url)) {
          db.load(staging, target, rows);
        }
      }
    } catch (SQLException e) {
      throw Failures.inTask("Cannot write to " + target.table(), e);
    } catch (BadValue e) {
      throw Failures.inTask("Cannot write to " + target.table(), e);
    }
    return new Receipt(rows.attempt, rows.count);
  }

  @Override
  public void commit(List<Receipt> receipts) throws SQLException, InterruptedException {
    List<Long> winners = receipts.stream().filter(it -> it.rows > 0).map(Receipt::attempt).toList();
    String attempts =
        winners.isEmpty() ? "0" : winners.stream().map(String::valueOf).collect(joining(", "));
    // The owner's connection has been idle for as long as the job took.
    try (Database db = Database.open(url)) {
      long inserted = 0;
      for (String statement : db.publication(staging, target, attempts)) {
        inserted = db.execute(statement);
      }
      long written = receipts.stream().mapToLong(Receipt::rows).sum();
      if (inserted != written) {
        // An upsert or a trigger may account for that, but so may a crash.
        requireStaged(db, attempts, written);
      }
      if (signature != null) {
        signature.markCommitted(db);
      }
      if (winners.isEmpty()) {
        // At most the table is emptied, which may as well happen twice.
        db.connection.commit();
      } else {
        commit(db, db.mark(staging, winners.get(0)));
      }
    }
    try {
      abort();
    } catch (SQLException e) {
      LoggerFactory.getLogger(StagedOutput.class)
          .warn("The rows were written, but {} is left for a later job to drop", staging, e);
    }
  }

  /** Neither a quiet commit nor a failed one says what the database has done. */
  private void commit(Database db, Database.Proof proof) throws SQLException, InterruptedException {
    SQLException failure = null;
    try {
      db.connection.commit();
    } catch (SQLException e) {
      failure = e;
    }
    db.close();
    if (!wasCommitted(proof)) {
      throw failure != null ? failure : new SQLException("The database rolled the write back.");
    }
  }

  private boolean wasCommitted(Database.Proof proof) throws SQLException, InterruptedException {
    for (int inquiry = 1; ; inquiry++) {
      try (Database db = Database.open(url)) {
        return proof.holdsIn(db);
      } catch (SQLException e) {
        if (inquiry == INQUIRIES) {
          throw new SQLException(
              ("The database does not say whether the write to %s was committed. The table has all"
                      + " of its rows or none: look before you write them again.")
                  .formatted(target.table()),
              e);
        }
        Thread.sleep(1000);
      }
    }
  }

  private void requireStaged(Database db, String attempts, long written) throws SQLException {
    String sql =
        "select count(*) from %s where filbert_attempt in (%s)".formatted(staging, attempts);
    long staged = Long.parseLong("" + db.rows(Query.of(sql)).get(0).get(0));
    if (staged != written) {
      throw new SQLException(
          "The tasks wrote %s rows for %s, but the database has kept %s. Was it restarted?"
              .formatted(written, target.table(), staged));
    }
  }

  @Override
  public void abort() throws SQLException {
    try (owner;
        Database db = Database.open(url)) {
      db.drop(staging);
    }
  }

  /** Records as the staging table's rows. The array is reused. */
  private final class StagedRows implements Iterator<@Nullable Object[]> {
    private final Long attempt = Staging.newId();
    private final long first = (long) TaskContext.get().partitionId() << ROW_BITS;
    private final Iterator<T> records;
    private final Fit[] fits;
    private final @Nullable Object[] row;
    private long count;

    StagedRows(Iterator<T> records) {
      this.records = records;
      var components = RecordShape.of(target.record()).components;
      fits =
          IntStream.range(0, components.size())
              .mapToObj(i -> new Fit(target.columns().get(i), components.get(i)))
              .toArray(Fit[]::new);
      row = new Object[fits.length + 2];
    }

    @Override
    public boolean hasNext() {
      return records.hasNext();
    }

    @Override
    public @Nullable Object[] next() {
      T record = requireNonNull(records.next(), "Cannot write null as a row");
      for (int i = 0; i < fits.length; i++) {
        row[i] = fits[i].valueOf(record);
      }
      row[fits.length] = attempt;
      row[fits.length + 1] = first + count++;
      return row;
    }
  }
}
