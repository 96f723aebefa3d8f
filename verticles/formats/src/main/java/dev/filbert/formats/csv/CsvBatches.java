package dev.filbert.formats.csv;

import static java.util.Objects.requireNonNull;

import dev.filbert.column.Batches;
import dev.filbert.column.Scan;
import dev.filbert.column.Use;
import dev.filbert.formats.BadRow;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.TextBatches;
import dev.filbert.io.TextStream;
import java.io.IOException;

/** One split of a CSV file as columns. */
final class CsvBatches extends TextBatches {
  private final CsvSplit<?> split;
  private final CsvBinding binding;
  private final CsvRows rows;

  CsvBatches(CsvSplit<?> split, Use use) throws IOException {
    super(split.slice(), split.shape(), use, split.options());
    this.split = split;
    this.binding = new CsvBinding(split, slots);
    this.rows = new CsvRows(split);
  }

  @Override
  protected boolean read(int row) throws IOException {
    while (rows.advance()) {
      if (slots.length > 0 && rows.isOrdinary() && binding.fill(rows.cells, row)) {
        complete(row);
        return true;
      } else if (rows.isData()) {
        put(row, binding.apply(rows.row()));
        return true;
      }
    }
    return false;
  }

  @Override
  protected BadRow blame(BadValue problem) {
    CsvRow row = rows.row();
    String separator = String.valueOf(requireNonNull(split.dialect()).separator());
    return problem.at(split.slice().file(), row.line(), String.join(separator, row.cells()));
  }

  @Override
  protected Batches above() throws IOException {
    return split.between(0, split.slice().start(), 0).open(Scan.EVERYTHING);
  }

  @Override
  protected TextStream stream() {
    return rows.in;
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
