package dev.filbert.formats;

/** Keeps a spreadsheet from running text as a formula, in a way that reading can undo. */
final class Formulas {
  private static final String TRIGGERS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20\t\r\n";

  private Formulas() {}

  static String disarm(String text) {
    return isFormula(text) ? "'" + text : text;
  }

  static String restore(String cell) {
    return cell.startsWith("'") && isFormula(cell) ? cell.substring(1) : cell;
  }

  /** Leading apostrophes are passed over, so text that already has one gets, and loses, another. */
  static boolean isFormula(String text) {
    int i = 0;
    while (i < text.length() && (text.charAt(i) == '\'' || text.charAt(i) == ' ')) {
      i++;
    }
    return i < text.length() && TRIGGERS.indexOf(text.charAt(i)) >= 0;
  }
}
