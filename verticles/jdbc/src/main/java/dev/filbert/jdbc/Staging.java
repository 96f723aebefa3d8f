package dev.filbert.jdbc;

import java.io.Serializable;
import java.security.SecureRandom;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * The table in which one job's attempts leave their rows, beside its target. Its name has the
 * version of this scheme, when it was made, and a random id.
 *
 * @param sql its whole name, quoted
 */
record Staging(String sql, String name, Instant created, long id) implements Serializable {
  private static final String START = "filbert_staging_v1_";
  private static final Pattern NAME = Pattern.compile(START + "(\\d{1,12})_([0-7]?[0-9a-f]{1,15})");
  private static final SecureRandom RANDOM = new SecureRandom();

  static Staging beside(Target target, Database db) {
    Instant now = Instant.now();
    long id = newId();
    String name = START + now.getEpochSecond() + "_" + Long.toHexString(id);
    return new Staging(target.prefix() + db.quote(name), name, now, id);
  }

  /** A positive number that nothing else has. */
  static long newId() {
    return RANDOM.nextLong(1, Long.MAX_VALUE);
  }

  /** Drops the tables of jobs whose submitters were killed. */
  static void sweep(Database db) throws SQLException {
    List<Staging> found = new ArrayList<>();
    try (ResultSet tables =
        db.connection
            .getMetaData()
            .getTables(db.connection.getCatalog(), null, START + "%", null)) {
      while (tables.next()) {
        String schema = tables.getString("TABLE_SCHEM");
        Matcher name = NAME.matcher(tables.getString("TABLE_NAME"));
        if (name.matches()) {
          found.add(
              new Staging(
                  (schema == null ? "" : db.quote(schema) + ".") + db.quote(name.group()),
                  name.group(),
                  Instant.ofEpochSecond(Long.parseLong(name.group(1))),
                  Long.parseLong(name.group(2), 16)));
        }
      }
    }
    for (Staging staging : found) {
      try {
        if (db.isAbandoned(staging)) {
          db.drop(staging);
        }
      } catch (SQLException e) {
        LoggerFactory.getLogger(Staging.class).debug("{} is left for its owner", staging, e);
        db.connection.rollback();
      }
    }
  }

  /** The target's own types without its constraints, and then each row's attempt and position. */
  String definition(Target target) {
    return "%s as select %s, %s as filbert_attempt, %3$s as filbert_row from %4$s where 1 = 0"
        .formatted(sql, target.names(), Long.MAX_VALUE, target.table());
  }

  @Override
  public String toString() {
    return sql;
  }
}
