package dev.filbert.column;

import java.util.function.Consumer;

/**
 * What a job wants of a table.
 *
 * @param skipped hears of each piece of input that the guard rules out
 */
public record Scan(Use use, Guard guard, Consumer<Piece> skipped) {
  public enum Piece {
    FILE,
    ROW_GROUP
  }

  public static final Scan EVERYTHING = new Scan(Use.WHOLE, Guard.OPEN, piece -> {});
}
