package dev.filbert.formats.json;

import dev.filbert.column.Batches;
import dev.filbert.column.Scan;
import dev.filbert.column.Use;
import dev.filbert.formats.BadRow;
import dev.filbert.formats.row.BadValue;
import dev.filbert.formats.row.TextBatches;
import dev.filbert.io.FileSlice;
import dev.filbert.io.TextStream;
import java.io.IOException;

/** One split of a JSON file as columns. */
final class JsonBatches extends TextBatches {
  private final JsonSplit<?> split;
  private final JsonBinding binding;
  private final JsonLineReader lineReader;
  private final JsonRows rows;

  JsonBatches(JsonSplit<?> split, Use use, JsonBinding binding, JsonRows rows) {
    super(split.slice(), binding.row, use, split.options());
    this.split = split;
    this.binding = binding;
    this.lineReader = new JsonLineReader(binding, slots);
    this.rows = rows;
  }

  @Override
  protected boolean read(int row) throws IOException {
    if (rows instanceof JsonRows.Lines lines && lines.readWith(lineReader, row)) {
      complete(row);
    } else if (rows.advance()) {
      put(row, binding.read(rows.value()));
    } else {
      return false;
    }
    return true;
  }

  @Override
  protected BadRow blame(BadValue problem) throws IOException {
    return rows.blame(problem);
  }

  @Override
  protected Batches above() throws IOException {
    var above = new FileSlice(split.slice().file(), 0, split.slice().start());
    return new JsonSplit<>(above, 0L, split.record(), split.options()).open(Scan.EVERYTHING);
  }

  @Override
  protected TextStream stream() {
    return rows.stream();
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
