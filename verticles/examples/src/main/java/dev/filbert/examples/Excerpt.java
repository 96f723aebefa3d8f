package dev.filbert.examples;

/** The start of an input line, safe to put in an error message. */
final class Excerpt {
  private Excerpt() {}

  static String of(String line) {
    return line.substring(0, Math.min(line.length(), 80)).replaceAll("\\p{Cc}", " ");
  }
}
