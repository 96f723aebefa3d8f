package dev.filbert.formats.csv;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One row's cells, and which of them were quoted.
 *
 * @param line where it starts in the file, counting from 1
 * @param afterGap whether the row before it is empty
 */
record CsvRow(long line, List<String> cells, BitSet quoted, boolean afterGap) {
  int width() {
    return cells.size();
  }

  /** A cell without the spaces around it; empty if the row is too short. */
  String stripped(int column) {
    return column < cells.size() ? cells.get(column).strip() : "";
  }

  /** How many cells hold more than spaces. */
  long filled() {
    return cells.stream().filter(cell -> !cell.isBlank()).count();
  }

  /** The first such cell, or the width if there is none. */
  int firstFilled() {
    return filledFrom(0);
  }

  boolean isBlankFrom(int column) {
    return filledFrom(column) >= width();
  }

  /** DOS programs close a file with Ctrl-Z. */
  boolean isEndMark() {
    return width() == 1 && cells.get(0).equals("\u001A");
  }

  private int filledFrom(int column) {
    while (column < cells.size() && cells.get(column).isBlank()) {
      column++;
    }
    return column;
  }

  /** As in {@code Stock count, second floor}. Empty cells may follow. */
  boolean hasSpacesAfterSeparators() {
    return !isBlankFrom(1)
        && IntStream.range(1, width())
            .allMatch(c -> cells.get(c).isEmpty() || (!quoted.get(c) && startsWithSpace(c)));
  }

  /** Whether every separator between two unquoted cells has a space beside it, and one does. */
  boolean isPadded() {
    int[] bare =
        IntStream.range(1, width())
            .filter(c -> !quoted.get(c) && !cells.get(c).isEmpty())
            .toArray();
    return bare.length > 0
        && IntStream.of(bare)
            .allMatch(
                c -> startsWithSpace(c) || (!quoted.get(c - 1) && cells.get(c - 1).endsWith(" ")));
  }

  private boolean startsWithSpace(int column) {
    return Character.isWhitespace(cells.get(column).charAt(0));
  }

  /** The line on which the row ends. */
  long lastLine() {
    return line + (String.join(",", cells) + ".").lines().count() - 1;
  }
}
