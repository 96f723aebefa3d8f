package dev.filbert.jdbc;

import dev.filbert.Source;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.RecordShape;
import dev.filbert.plan.PermanentFailure;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A result as records, fetched a few megabytes at a time. */
final class Rows<T> implements Source.Records<T> {
  /** Few, since nothing is known yet of how wide a row is. */
  static final int FIRST_FETCH = 16;

  private static final int MAX_FETCH = 4096;
  private static final long FETCH_BYTES = 4 << 20;

  private final Database db;
  private final ResultSet result;
  private final Class<T> record;
  private final RecordShape shape;
  private final @Nullable Cell[] cells;
  private final @Nullable Object[] values;
  private final @Nullable Long expected;
  private @Nullable T next;
  private boolean ended;
  private long count;
  private long bytes;
  private long widest;
  private long checksum;

  Rows(Database db, ResultSet result, Class<T> record, @Nullable Long expected)
      throws SQLException {
    this.db = db;
    this.result = result;
    this.record = record;
    this.expected = expected;
    shape = RecordShape.of(record);
    List<Cell> all = Cell.all(db, result.getMetaData());
    cells =
        Arrays.stream(bind(record, all.stream().map(cell -> cell.column).toList()))
            .mapToObj(index -> index < 0 ? null : all.get(index))
            .toArray(Cell[]::new);
    values = new Object[cells.length];
  }

  /** Each component's index among the columns, or -1 for one that may be absent and is. */
  static int[] bind(Class<?> record, List<SqlColumn> columns) {
    RecordShape shape = RecordShape.of(record);
    try {
      int[] indexes = shape.bind(SqlColumn.names(columns), component -> false);
      if (Arrays.stream(indexes).allMatch(index -> index < 0)) {
        throw new BadValue(shape.matchesNone("columns", SqlColumn.names(columns)));
      }
      return indexes;
    } catch (BadValue e) {
      throw Failures.inTask(reading(record), e);
    }
  }

  @Override
  public boolean hasNext() {
    try {
      if (next == null && !ended) {
        if (result.next()) {
          next = record.cast(read());
        } else {
          end();
        }
      }
      return next != null;
    } catch (SQLException e) {
      throw Failures.inTask(reading(record), e);
    } catch (BadValue e) {
      throw Failures.inTask(reading(record), e);
    }
  }

  @Override
  public T next() {
    T row = hasNext() ? next : null;
    if (row == null) {
      throw new NoSuchElementException();
    }
    next = null;
    return row;
  }

  private Object read() throws SQLException {
    long width = 0;
    for (int i = 0; i < cells.length; i++) {
      Cell cell = cells[i];
      if (cell == null) {
        values[i] = null;
        continue;
      }
      try {
        Object value = cell.read(result);
        checksum = mix(checksum, value);
        width += Values.size(value);
        values[i] = Values.convert(value, shape.components.get(i).type());
      } catch (BadValue e) {
        throw e.in(cell.column.name());
      } catch (SQLException | DateTimeException e) {
        throw new BadValue("" + e.getMessage()).in(cell.column.name());
      }
    }
    count++;
    bytes += width;
    if (width > widest) {
      widest = width;
      result.setFetchSize((int) Math.max(1, Math.min(MAX_FETCH, FETCH_BYTES / widest)));
    }
    return shape.construct(values);
  }

  private void end() {
    if (expected != null && count != expected) {
      throw new PermanentFailure(
          ("The query's rows changed while they were read: a range had %s, and now has %s. This"
                  + " database cannot share a snapshot, so read such a table without splitBy.")
              .formatted(expected, count));
    }
    ended = true;
    // An attempt may go on to read many more splits.
    close();
  }

  private static long mix(long hash, @Nullable Object value) {
    long bits = 0x5bd1e9955bd1e995L;
    if (value instanceof Long whole) {
      bits = whole;
    } else if (value instanceof Double fraction) {
      bits = Double.doubleToLongBits(fraction);
    } else if (value instanceof String text) {
      bits = text.hashCode();
    } else if (value instanceof List<?> elements) {
      for (Object element : elements) {
        bits = mix(bits, element);
      }
    } else if (value != null) {
      bits = value instanceof byte[] binary ? Arrays.hashCode(binary) : value.hashCode();
    }
    return Long.rotateLeft((hash + bits + 1) * 0x9e3779b97f4a7c15L, 29);
  }

  private static String reading(Class<?> record) {
    return "Cannot read the query's rows as " + record.getSimpleName();
  }

  @Override
  public OptionalLong checksum() {
    return OptionalLong.of(checksum);
  }

  @Override
  public long bytesRead() {
    return bytes;
  }

  @Override
  public void close() {
    db.close();
  }
}
