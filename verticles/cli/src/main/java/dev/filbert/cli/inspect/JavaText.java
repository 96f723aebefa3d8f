package dev.filbert.cli.inspect;

import dev.filbert.text.Printable;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.lang.model.SourceVersion;

/** Spells names and values as Java, and keeps the imports. Text from a file stays text. */
final class JavaText {
  private static final int MAX_NAME_LENGTH = 60;

  /** No component may be named as a method of {@code Object}. */
  private static final Set<String> FORBIDDEN =
      Set.of(
          "clone", "finalize", "getClass", "hashCode", "notify", "notifyAll", "toString", "wait");

  private final Set<String> imports = new TreeSet<>();

  String imports() {
    return imports.stream().map(name -> "import " + name + ";\n").collect(Collectors.joining());
  }

  String type(Class<?> type) {
    if (!type.getPackageName().equals("java.lang")) {
      imports.add(type.getName());
    }
    return type.getSimpleName();
  }

  String expression(Object value) {
    if (value instanceof Charset charset) {
      return type(Charset.class) + ".forName(" + quote(charset.name(), "\"") + ")";
    } else if (value instanceof ZoneId zone) {
      return type(ZoneId.class) + ".of(" + quote(zone.getId(), "\"") + ")";
    } else if (value instanceof Enum<?> constant) {
      return type(constant.getDeclaringClass()) + "." + constant.name();
    }
    return value instanceof Integer
        ? value.toString()
        : quote(value.toString(), value instanceof Character ? "'" : "\"");
  }

  private static String quote(String text, String quote) {
    // The compiler would take a carriage return's Unicode escape for the end of the line.
    String escaped = text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\r", "\\r");
    return quote + Printable.line(escaped) + quote;
  }

  /** A component's name for a column, as {@code bodyMassG} for {@code Body Mass (g)}. */
  static String identifier(String column) {
    var name = new StringBuilder();
    for (String word : column.split("[^\\p{L}\\p{Nd}\\p{Mn}\\p{Mc}]+", -1)) {
      if (!word.isEmpty()) {
        String rest =
            word.equals(word.toUpperCase(Locale.ROOT)) ? word.toLowerCase(Locale.ROOT) : word;
        int first = rest.codePointAt(0);
        name.appendCodePoint(
            name.isEmpty() ? Character.toLowerCase(first) : Character.toUpperCase(first));
        rest.codePoints().skip(1).forEach(name::appendCodePoint);
      }
    }
    String cut =
        name.substring(
            0,
            name.offsetByCodePoints(
                0, Math.min(MAX_NAME_LENGTH, name.codePointCount(0, name.length()))));
    if (!SourceVersion.isIdentifier(cut)) {
      return "column" + cut;
    }
    return SourceVersion.isKeyword(cut) || FORBIDDEN.contains(cut) ? cut + "_" : cut;
  }

  /** The name or, if {@code claim} refuses it, the name with the first number that it takes. */
  static String unique(String name, Predicate<String> claim) {
    String free = name;
    for (int n = 2; !claim.test(free); n++) {
      free = name + "_" + n;
    }
    return free;
  }
}
