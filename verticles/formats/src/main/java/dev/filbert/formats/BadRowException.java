package dev.filbert.formats;

/** Fails a job at a row that cannot be read. */
public final class BadRowException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final BadRow row;

  BadRowException(BadRow row, String unit) {
    super(
        row.file()
            + ", "
            + unit
            + " "
            + row.line()
            + (row.column().isEmpty() ? "" : ", column " + BadValue.show(row.column()))
            + ": "
            + row.problem());
    this.row = row;
  }

  public BadRow row() {
    return row;
  }
}
