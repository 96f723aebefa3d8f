package dev.filbert.jdbc;

import dev.filbert.Source;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One range of a query, which each attempt reads on a connection of its own. */
record QuerySplit<T>(Url url, @Nullable String snapshot, Ranges.Range range, Class<T> record)
    implements Source.Split<T> {
  @Override
  public Source.Records<T> open() throws SQLException {
    Database db = Database.openForTask(url);
    try {
      ResultSet result = db.read(range.query(), snapshot, Rows.FIRST_FETCH);
      return new Rows<>(db, result, record, range.rows());
    } catch (SQLException e) {
      throw Failures.inTask("Cannot read from " + url, e);
    }
  }
}
