package dev.filbert.text;

import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Finds the passwords in the URLs of a text. */
public final class Passwords {
  public static final String MASK = "***";

  /** The value of a parameter such as {@code ?password=x}, and the x of {@code //me:x@host}. */
  private static final Pattern PASSWORD =
      Pattern.compile(
          "(?i)[?&;][\\w.-]{0,40}(?:pass|pwd|secret|token|key|sig)\\w{0,40}=(\\{[^}]{0,999}}|[^&;\\s]+)"
              + "|//[^/:@?\\s]{0,999}:(?!\\d+/)([^\\s?]{1,999})@");

  private Passwords() {}

  /** The text with each of them masked, after {@code found} has been told of it. */
  public static String hide(String text, Consumer<String> found) {
    StringBuilder shown = new StringBuilder();
    int from = 0;
    for (var match = PASSWORD.matcher(text); match.find(); ) {
      int group = match.group(1) != null ? 1 : 2;
      found.accept(match.group(group));
      shown.append(text, from, match.start(group)).append(MASK);
      from = match.end(group);
    }
    return shown.append(text, from, text.length()).toString();
  }
}
